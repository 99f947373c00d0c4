package dev.oarlock.policies.learned;

import dev.oarlock.core.text.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A small network from features to one score. It is immutable.
 *
 * <p>The parameters are those of the encoder, if there is one, and then for each dense layer its weights, input by
 * input, and its biases. The encoder is a convolution along the {@link TimelineImage}, which comes last in the
 * input. What it puts out, filter by filter, takes the outlook's place.
 */
public final class Network {
    public static final int FILTERS = 4;
    public static final int KERNEL = 4;
    public static final int STRIDE = 2;
    public static final int POSITIONS = (TimelineImage.STEPS - KERNEL) / STRIDE + 1;

    private static final int FILTER_WEIGHTS = TimelineImage.CHANNELS * KERNEL;

    private final Layout layout;
    private final float[] parameters;

    /** For each dense layer, a row for each input and a last one of biases: loops over whole arrays are vectorised. */
    private final float[][][] layers;

    public enum Activation {
        RELU,
        TANH;

        private float of(float sum) {
            return this == RELU ? Math.max(0, sum) : (float) (1 - 2 / (Math.exp(2.0 * sum) + 1));
        }
    }

    /** The shape of a network: so many features, perhaps an encoder of the outlook, and hidden layers of these widths. */
    public record Layout(int features, boolean encoder, List<Integer> hidden, Activation activation) {
        private static final int MOST_LAYERS = 4;
        private static final int WIDEST = 256;

        public Layout {
            hidden = List.copyOf(hidden);
            if (hidden.size() > MOST_LAYERS || hidden.stream().anyMatch(width -> width < 1 || width > WIDEST)) {
                throw Refusal.limit(
                        "a network has " + MOST_LAYERS + " hidden layers at most, each from 1 to " + WIDEST + " wide");
            }
        }

        public int inputs() {
            return features + (encoder ? TimelineImage.SIZE : 0);
        }

        /** Of what enters the first dense layer, and of what leaves each. */
        public int[] widths() {
            int[] widths = new int[hidden.size() + 2];
            Arrays.setAll(widths, at -> at == 0 || at > hidden.size() ? 1 : hidden.get(at - 1));
            widths[0] = features + (encoder ? FILTERS * POSITIONS : 0);
            return widths;
        }

        public int parameters() {
            int[] widths = widths();
            return encoderParameters()
                    + IntStream.range(1, widths.length)
                            .map(at -> (widths[at - 1] + 1) * widths[at])
                            .sum();
        }

        private int encoderParameters() {
            return encoder ? FILTERS * (FILTER_WEIGHTS + 1) : 0;
        }
    }

    public Network(Layout layout, float[] parameters) {
        if (parameters.length != layout.parameters()) {
            throw new IllegalArgumentException(layout + " does not have " + parameters.length + " parameters");
        }
        this.layout = layout;
        this.parameters = parameters.clone();
        int[] widths = layout.widths();
        layers = new float[widths.length - 1][][];
        int next = layout.encoderParameters();
        for (int layer = 0; layer < layers.length; layer++) {
            layers[layer] = new float[widths[layer] + 1][];
            for (int row = 0; row <= widths[layer]; row++, next += widths[layer + 1]) {
                layers[layer][row] = Arrays.copyOfRange(parameters, next, next + widths[layer + 1]);
            }
        }
    }

    public Layout layout() {
        return layout;
    }

    public float[] parameters() {
        return parameters.clone();
    }

    /** For one thread. */
    public Scorer scorer() {
        return new Scorer();
    }

    /** Runs the network, in buffers of its own. */
    public final class Scorer {
        private final float[][] values = new float[layers.length + 1][];

        private Scorer() {
            int[] widths = layout.widths();
            Arrays.setAll(values, at -> new float[widths[at]]);
        }

        public float score(float[] input) {
            System.arraycopy(input, 0, values[0], 0, layout.features);
            if (layout.encoder) {
                encode(input);
            }
            for (int layer = 0; layer < layers.length; layer++) {
                float[] sums = values[layer + 1];
                multiply(values[layer], layers[layer], sums);
                for (int at = 0; layer + 1 < layers.length && at < sums.length; at++) {
                    sums[at] = layout.activation.of(sums[at]);
                }
            }
            return values[layers.length][0];
        }

        private void encode(float[] input) {
            for (int filter = 0; filter < FILTERS; filter++) {
                for (int position = 0; position < POSITIONS; position++) {
                    float sum = parameters[FILTERS * FILTER_WEIGHTS + filter];
                    for (int weight = 0; weight < FILTER_WEIGHTS; weight++) {
                        int cell = weight / KERNEL * TimelineImage.STEPS + position * STRIDE + weight % KERNEL;
                        sum += parameters[filter * FILTER_WEIGHTS + weight]
                                * input[input.length - TimelineImage.SIZE + cell];
                    }
                    values[0][layout.features + filter * POSITIONS + position] = layout.activation.of(sum);
                }
            }
        }
    }

    private static void multiply(float[] inputs, float[][] rows, float[] sums) {
        System.arraycopy(rows[inputs.length], 0, sums, 0, sums.length);
        for (int from = 0; from < inputs.length; from++) {
            float input = inputs[from];
            if (input != 0) {
                float[] weights = rows[from];
                for (int to = 0; to < sums.length; to++) {
                    sums[to] += input * weights[to];
                }
            }
        }
    }
}
