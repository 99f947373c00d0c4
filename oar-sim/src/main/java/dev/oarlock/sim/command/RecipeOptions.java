package dev.oarlock.sim.command;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.Network;
import dev.oarlock.sim.learn.Algorithm;
import dev.oarlock.sim.learn.Exploration;
import dev.oarlock.sim.learn.Recipe;
import dev.oarlock.sim.learn.RecipeBuilder;
import dev.oarlock.sim.learn.Reward;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code oarsim train} that make up a {@link Recipe}. */
final class RecipeOptions {
    private static final int MOST_STEPS = 1_000_000;

    @Option(
            names = {"--algorithm", "--policy"},
            paramLabel = "A",
            description = "ppo, which is the default, dqn, double-dqn or a3c.")
    private String algorithm = "ppo";

    @Option(
            names = "--reward",
            paramLabel = "PART=WEIGHT",
            description =
                    "The preset balanced, which is the default, or score; or weights for wait, slowdown, longest-wait, fairness, gpu, cpu, balance, completion, energy and queue; or both, as in balanced,gpu=8.")
    private String reward = "balanced";

    @Option(names = "--rounds", paramLabel = "N", description = "How long to learn. The default is 200.")
    private int rounds = 200;

    @Option(
            names = "--imitation",
            paramLabel = "STEPS",
            description = "How long to copy a tuned linear score first. The default is 1200, and 0 starts from chance.")
    private int imitation = Recipe.USUAL_IMITATION;

    @Option(
            names = "--hidden",
            paramLabel = "WIDTH",
            split = ",",
            defaultValue = "32,16",
            description = "The hidden layers. The default is 32,16.")
    private List<Integer> hidden = new ArrayList<>();

    @Option(names = "--activation", paramLabel = "F", description = "relu, which is the default, or tanh.")
    private String activation = "relu";

    @Option(names = "--encoder", description = "Also show the network the resource timeline, through a convolution.")
    private boolean encoder;

    @Option(
            names = "--decay",
            paramLabel = "D",
            description =
                    "How DQN's exploring falls: two-stage, which is the default, one-stage, exponential or fixed.")
    private String decay = "two-stage";

    @Option(
            names = "--epsilon",
            paramLabel = "CHANCE",
            split = ",",
            description = "The start, the threshold and the floor of that decay. The default is 0.8,0.3,0.1.")
    private List<Double> epsilon = new ArrayList<>();

    @Option(
            names = "--learning-rate",
            paramLabel = "R",
            description = "The default is 0.0003, or 0.01 without imitation.")
    private @Nullable Double learningRate;

    @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same model. The default is 1.")
    private long seed = 1;

    Recipe recipe() {
        if (Math.min(rounds, imitation) < 0 || Math.max(rounds, imitation) > MOST_STEPS) {
            throw Refusal.malformed("--rounds and --imitation must be from 0 to " + MOST_STEPS);
        }
        double rate = Objects.requireNonNullElse(learningRate, Recipe.usualRate(imitation));
        if (!(rate > 0 && rate <= 0.1)) {
            throw Refusal.malformed("--learning-rate must be above 0 and at most 0.1");
        }
        if (!epsilon.isEmpty() && epsilon.size() != 3) {
            throw Refusal.malformed("--epsilon takes a start, a threshold and a floor, as in 0.8,0.3,0.1");
        }
        Exploration.Decay falling = named("--decay", decay, Exploration.Decay.values());
        return RecipeBuilder.builder()
                .algorithm(named("--algorithm", algorithm, Algorithm.values()))
                .reward(Reward.parse(reward))
                .hidden(hidden)
                .activation(named("--activation", activation, Network.Activation.values()))
                .encoder(encoder)
                .exploration(
                        epsilon.isEmpty()
                                ? Exploration.USUAL.withDecay(falling)
                                : new Exploration(falling, epsilon.get(0), epsilon.get(1), epsilon.get(2)))
                .imitation(imitation)
                .rounds(rounds)
                .learningRate(rate)
                .seed(seed)
                .build();
    }

    private static <T extends Enum<T>> T named(String option, String typed, T[] values) {
        List<String> names = Arrays.stream(values)
                .map(value -> value.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        int at = names.indexOf(typed.toLowerCase(Locale.ROOT));
        if (at < 0) {
            throw Refusal.malformed(
                    option + " is " + Excerpt.of(typed) + "; choose one of " + String.join(", ", names));
        }
        return values[at];
    }
}
