package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.Network;
import dev.oarlock.policies.learned.TimelineImage;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.PreprocessorVertex;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.preprocessor.CnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.weights.WeightInit;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions;

/**
 * A network in training. Deeplearning4j holds it and takes the gradient steps. A call into it costs as much as a thousand
 * plain forward passes, so rollouts and losses use a copy in plain Java, which is the {@link Network} that is served.
 */
final class TrainableNetwork {
    private static final String ENCODER = "encoder";

    static {
        // Otherwise every native allocation first asks the kernel for the size of the process.
        System.setProperty("org.bytedeco.javacpp.maxPhysicalBytes", "0");
    }

    private final Network.Layout layout;
    private final ComputationGraph graph;
    private @Nullable Network copy;
    private double rate;

    /** All that a checkpoint needs to go on exactly where training stopped. */
    @SuppressWarnings("ArrayRecordComponent") // It is only written and read.
    record SavedState(float[] parameters, float[] moments, int steps) {}

    /** Inputs, each with the slope of the loss by its score. */
    static final class Slopes {
        private final List<float[]> inputs = new ArrayList<>();
        private final List<Float> targets = new ArrayList<>();

        /** The squared error towards the score less the slope has just that slope, so any loss can be given. */
        void add(float[] input, double score, double slope) {
            inputs.add(input);
            targets.add((float) (score - slope));
        }
    }

    TrainableNetwork(Network.Layout layout, long seed) {
        this.layout = layout;
        Activation activation = Activation.valueOf(layout.activation().name());
        ComputationGraphConfiguration.GraphBuilder builder = new NeuralNetConfiguration.Builder()
                .seed(seed)
                .weightInit(WeightInit.XAVIER)
                .updater(new Adam())
                .graphBuilder()
                .addInputs("features");
        String last = layout.encoder() ? encode(builder, activation) : "features";
        int[] widths = layout.widths();
        for (int layer = 1; layer < widths.length; layer++) {
            builder.addLayer(
                    dense(layer),
                    layer + 1 < widths.length
                            ? new DenseLayer.Builder()
                                    .nIn(widths[layer - 1])
                                    .nOut(widths[layer])
                                    .activation(activation)
                                    .build()
                            : new OutputLayer.Builder(LossFunctions.LossFunction.L2)
                                    .nIn(widths[layer - 1])
                                    .nOut(1)
                                    .activation(Activation.IDENTITY)
                                    .build(),
                    last);
            last = dense(layer);
        }
        graph = new ComputationGraph(builder.setOutputs(last).build());
        graph.init();
    }

    private static String encode(ComputationGraphConfiguration.GraphBuilder builder, Activation activation) {
        builder.addInputs("outlook")
                .addLayer(
                        ENCODER,
                        new ConvolutionLayer.Builder(1, Network.KERNEL)
                                .stride(1, Network.STRIDE)
                                .nIn(TimelineImage.CHANNELS)
                                .nOut(Network.FILTERS)
                                .activation(activation)
                                .build(),
                        "outlook")
                .addVertex(
                        "flat",
                        new PreprocessorVertex(new CnnToFeedForwardPreProcessor(1, Network.POSITIONS, Network.FILTERS)),
                        ENCODER)
                .addVertex("merged", new MergeVertex(), "features", "flat");
        return "merged";
    }

    private static String dense(int layer) {
        return "dense" + layer;
    }

    /** The weights and the biases of each layer, in the order of {@link Network}. They are views into the graph. */
    private List<INDArray> parameters() {
        return Stream.concat(
                        layout.encoder() ? Stream.of(ENCODER) : Stream.empty(),
                        IntStream.range(1, layout.widths().length).mapToObj(TrainableNetwork::dense))
                .flatMap(layer -> Stream.of("W", "b").map(graph.getLayer(layer)::getParam))
                .toList();
    }

    Network network() {
        if (copy == null) {
            FloatBuffer flat = FloatBuffer.allocate(layout.parameters());
            parameters().forEach(array -> flat.put(array.dup('c').data().asFloat()));
            copy = new Network(layout, flat.array());
        }
        return copy;
    }

    void set(float[] flat) {
        int from = 0;
        for (INDArray array : parameters()) {
            int to = from + (int) array.length();
            array.assign(Nd4j.create(Arrays.copyOfRange(flat, from, to), array.shape(), 'c'));
            from = to;
        }
        copy = null;
    }

    /** One step of Adam. */
    void step(Slopes slopes, double learningRate) {
        if (slopes.inputs.isEmpty()) {
            return;
        }
        if (learningRate != rate) {
            rate = learningRate;
            graph.setLearningRate(rate);
        }
        float[] targets = new float[slopes.targets.size()];
        for (int at = 0; at < targets.length; at++) {
            targets[at] = slopes.targets.get(at);
        }
        graph.fit(inputs(slopes.inputs), new INDArray[] {Nd4j.create(targets, new long[] {targets.length, 1}, 'c')});
        copy = null;
    }

    /** The step that an earlier version of the network would take, added to the present one. */
    void stepAs(Network earlier, Slopes slopes, double learningRate) {
        float[] present = network().parameters();
        float[] before = earlier.parameters();
        set(before);
        step(slopes, learningRate);
        float[] after = network().parameters();
        for (int at = 0; at < present.length; at++) {
            present[at] += after[at] - before[at];
        }
        set(present);
    }

    /** As Deeplearning4j works them out. */
    float[] scores(List<float[]> rows) {
        return graph.outputSingle(inputs(rows)).dup('c').data().asFloat();
    }

    private INDArray[] inputs(List<float[]> rows) {
        INDArray features = columns(rows, 0, layout.features());
        return layout.encoder()
                ? new INDArray[] {
                    features,
                    columns(rows, layout.features(), TimelineImage.SIZE)
                            .reshape(rows.size(), TimelineImage.CHANNELS, 1, TimelineImage.STEPS)
                }
                : new INDArray[] {features};
    }

    private static INDArray columns(List<float[]> rows, int from, int count) {
        FloatBuffer flat = FloatBuffer.allocate(rows.size() * count);
        rows.forEach(row -> flat.put(row, from, count));
        return Nd4j.create(flat.array(), new long[] {rows.size(), count}, 'c');
    }

    private INDArray moments() {
        return graph.getUpdater().getStateViewArray();
    }

    SavedState state() {
        return new SavedState(network().parameters(), moments().dup().data().asFloat(), graph.getIterationCount());
    }

    void restore(SavedState state) {
        set(state.parameters);
        moments().assign(Nd4j.create(state.moments, moments().shape(), 'c'));
        graph.getConfiguration().setIterationCount(state.steps);
    }

    /** For a new loss, whose gradients have another scale. */
    void forgetMoments() {
        restore(new SavedState(network().parameters(), new float[(int) moments().length()], 0));
    }
}
