package dev.oarlock.sim.learn;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.Network;
import dev.oarlock.sim.experiment.PolicyChoice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The study of what matters in learning: one recipe, changed in one respect at a time, each trained with several seeds
 * and replayed on the same held-out batches. Every finished training is a file, so the study goes on where it stopped.
 */
public record AblationStudy(
        List<TrainingSource> sources, Path folder, int seeds, int rounds, Consumer<String> progress) {
    public static final String BASELINE = Episode.BASELINE.text();
    public static final String HEURISTICS = "Heuristics";
    public static final String IMITATION = "After imitation";

    private static final Reward ALL_OBJECTIVES = Reward.parse("wait=1,gpu=4,cpu=0.5,balance=0.15,longest-wait=0.7");
    private static final List<Integer> USUAL_LAYERS = List.of(32, 16);

    /**
     * One policy on the held-out batches.
     *
     * @param runs for each source, for each batch
     * @param trainingSeconds of processor time
     * @param passMicros the median time of a scheduling pass, or 0 if it was not measured
     */
    public record Trial(String identity, List<List<Metrics>> runs, double trainingSeconds, double passMicros) {}

    /** A row of the study, with a trial for each seed. */
    public record Arm(String group, String name, List<Trial> trials) {}

    private record ArmPlan(String group, String name, Recipe recipe) {}

    /** The arms but the last three start from chance, since a good teacher would hide their differences. */
    private List<ArmPlan> plans() {
        Recipe dqn = RecipeBuilder.builder()
                .algorithm(Algorithm.DQN)
                .reward(ALL_OBJECTIVES)
                .hidden(USUAL_LAYERS)
                .activation(Network.Activation.RELU)
                .exploration(Exploration.USUAL)
                .rounds(rounds)
                .learningRate(Recipe.usualRate(0))
                .build();
        List<ArmPlan> plans = new ArrayList<>();
        for (Algorithm algorithm : Algorithm.values()) {
            plans.add(new ArmPlan("Algorithm", algorithm.text(), dqn.withAlgorithm(algorithm)));
        }
        plans.add(new ArmPlan(
                "Algorithm",
                "ppo with the encoder",
                dqn.withAlgorithm(Algorithm.PPO).withEncoder(true)));
        for (String alone : List.of("wait", "gpu", "cpu", "balance")) {
            plans.add(new ArmPlan("Reward of dqn", alone + " alone", dqn.withReward(Reward.parse(alone))));
        }
        for (Exploration.Decay decay : Exploration.Decay.values()) {
            String name = decay.name().toLowerCase(Locale.ROOT).replace('_', '-');
            plans.add(new ArmPlan("Exploration of dqn", name, dqn.withExploration(Exploration.USUAL.withDecay(decay))));
        }
        for (Network.Activation activation : Network.Activation.values()) {
            for (List<Integer> hidden : List.of(List.of(32), USUAL_LAYERS, List.of(32, 32, 16))) {
                String name = hidden.stream().map(String::valueOf).collect(Collectors.joining("-")) + " "
                        + activation.name().toLowerCase(Locale.ROOT);
                plans.add(new ArmPlan(
                        "Network of dqn", name, dqn.withHidden(hidden).withActivation(activation)));
            }
        }
        int imitation = (int) Math.min(Recipe.USUAL_IMITATION, 60L * rounds);
        Recipe taught = dqn.withImitation(imitation).withLearningRate(Recipe.usualRate(imitation));
        plans.add(new ArmPlan(IMITATION, "imitation alone", taught.withRounds(0)));
        for (Algorithm algorithm : List.of(Algorithm.DQN, Algorithm.PPO)) {
            plans.add(new ArmPlan(IMITATION, "imitation, then " + algorithm.text(), taught.withAlgorithm(algorithm)));
        }
        return plans;
    }

    public List<Arm> run() throws IOException {
        List<Arm> arms = new ArrayList<>();
        for (String heuristic : List.of("random", "round-robin", "sjf", BASELINE, "saf:best")) {
            PolicyChoice choice = PolicyChoice.parse(heuristic, Policies.onClassPath());
            arms.add(new Arm(HEURISTICS, heuristic, List.of(new Trial("", runs(batch -> batch.under(choice)), 0, 0))));
        }
        arms.add(new Arm(HEURISTICS, Teacher.POLICY.name(), List.of(timed("", Teacher.POLICY, 0))));
        List<ArmPlan> plans = plans();
        List<Arm> trained = plans.stream()
                .map(plan -> new Arm(plan.group, plan.name, new ArrayList<>()))
                .toList();
        for (int seed = 1; seed <= seeds; seed++) {
            for (int at = 0; at < plans.size(); at++) {
                progress.accept("seed " + seed + " of " + seeds + ", arm " + (at + 1) + " of " + plans.size() + ": "
                        + plans.get(at).name);
                trained.get(at).trials.add(trial(plans.get(at).recipe.withSeed(seed)));
            }
        }
        arms.addAll(trained);
        return arms;
    }

    /** Arms with the same recipe share a file, and a study with other options finds none of an earlier one's. */
    private Trial trial(Recipe recipe) throws IOException {
        String identity = Trainer.identity(recipe, sources);
        Path file = folder.resolve(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)) + ".json");
        if (Files.exists(file)) {
            try {
                return Json.reader().readValue(file.toFile(), Trial.class);
            } catch (JsonProcessingException damaged) {
                throw Refusal.malformed(file + " is damaged; delete it, and that training will be made again");
            }
        }
        Path checkpoint = Path.of(file + ".checkpoint");
        double before = processorSeconds();
        Model model = new Trainer(recipe, sources, Trainer.ProgressListener.NONE)
                .train(checkpoint, Duration.ofDays(1))
                .model();
        Trial trial = timed(identity, model.policy("model"), processorSeconds() - before);
        AtomicFile.write(file, Json.writer().writeValueAsBytes(trial));
        Files.delete(checkpoint);
        return trial;
    }

    private static double processorSeconds() {
        return ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElse(Duration.ZERO)
                        .toMillis()
                / 1e3;
    }

    private Trial timed(String identity, Policy policy, double trainingSeconds) {
        LongStream.Builder nanos = LongStream.builder();
        Policy clocked = new Policy() {
            @Override
            public String name() {
                return policy.name();
            }

            @Override
            public void schedule(Pass pass) {
                long began = System.nanoTime();
                policy.schedule(pass);
                nanos.add(System.nanoTime() - began);
            }
        };
        List<List<Metrics>> runs = runs(batch -> batch.under(clocked));
        long[] sorted = nanos.build().sorted().toArray();
        return new Trial(identity, runs, trainingSeconds, sorted[sorted.length / 2] / 1e3);
    }

    private List<List<Metrics>> runs(Function<Episode, Metrics> replay) {
        return sources.stream()
                .map(source -> source.heldOut().stream().map(replay).toList())
                .toList();
    }
}
