package dev.oarlock.sim.learn;

import dev.oarlock.core.policy.Policy;
import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.policies.learned.Network;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Trains a model round by round, and keeps the version that does best on the validation jobs. */
public final class Trainer {
    private static final int EPISODES_PER_ROUND = 3;
    private static final int ROLLOUTS_PER_EPISODE = 4;
    private static final int VALIDATIONS = 10;
    private static final int LEAST_ROUNDS_APART = 5;

    /** The weights wander about the best ones, so a running mean over about this part of the rounds is validated. */
    private static final double AVERAGED = 0.1;

    private final Recipe recipe;
    private final List<TrainingSource> sources;
    private final ProgressListener listener;
    private final Networks networks;
    private final List<EvaluationSet> validation;
    private final List<Point> curve = new ArrayList<>();
    private long began = System.nanoTime();
    private int round;
    private Model average;
    private Model best;

    /**
     * A validation. Round 0 is before any reinforcement learning.
     *
     * @param losses on each source's validation jobs
     */
    public record Point(int round, double seconds, List<Double> losses) {
        public double loss() {
            return losses.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
        }
    }

    /**
     * What a training came to.
     *
     * @param rounds fewer than the recipe's if time ran out
     */
    public record TrainingResult(Model model, List<Point> curve, int rounds, double seconds) {
        public Point chosen() {
            return Collections.min(curve, Comparator.comparingDouble(Point::loss));
        }
    }

    /** Is told how a training goes. */
    public interface ProgressListener {
        ProgressListener NONE = new ProgressListener() {};

        /** From 0 to 1. */
        default void advanced(double done, double seconds) {}

        default void validated(Point point, boolean best) {}

        default void resumed(int round) {}
    }

    public Trainer(Recipe recipe, List<TrainingSource> sources, ProgressListener listener) {
        this.recipe = recipe;
        this.sources = sources;
        this.listener = listener;
        networks = Networks.of(recipe);
        validation = sources.stream()
                .map(source -> new EvaluationSet(source.validation()))
                .toList();
        average = networks.model();
        best = average;
    }

    /** Goes on from the checkpoint if there is one, and writes it after every round. The limit is for this call. */
    public TrainingResult train(Path checkpoint, Duration limit) throws IOException {
        long deadline = began + limit.toNanos();
        Optional<Checkpoint> saved = Checkpoint.read(checkpoint, identity(recipe, sources));
        if (saved.isPresent()) {
            resume(checkpoint, saved.get());
        } else {
            begin();
            save(checkpoint);
        }
        Learner learner = recipe.algorithm().learner(networks, recipe);
        boolean inTime = true;
        while (round < recipe.rounds() && inTime) {
            play(learner);
            inTime = System.nanoTime() - deadline < 0;
            int apart = Math.max(LEAST_ROUNDS_APART, recipe.rounds() / VALIDATIONS);
            if (round % apart == 0 || round == recipe.rounds()) {
                validate();
            }
            save(checkpoint);
            listener.advanced((double) round / recipe.rounds(), seconds());
        }
        // This comes after the checkpoint, so that a training that goes on chooses as one that never stopped.
        if (curve.get(curve.size() - 1).round() != round) {
            validate();
        }
        Model model = new Model(recipe.algorithm().text(), notes(), best.jobs(), best.nodes(), best.runTimes());
        return new TrainingResult(model, curve, round, seconds());
    }

    private void begin() {
        RunTimeRegression.teach(networks.runTimes(), sources, random());
        if (recipe.imitation() > 0) {
            Imitation.teach(networks, recipe, sources, random(), done -> listener.advanced(done, seconds()));
        }
        average = networks.model();
        validate();
    }

    /** Each round has numbers of its own, so that it is the same after an interruption, and on any number of cores. */
    private SplittableRandom random() {
        return new SplittableRandom(new SplittableRandom(recipe.seed()).nextLong() + round).split();
    }

    private void play(Learner learner) {
        double progress = (double) round++ / recipe.rounds();
        SplittableRandom random = random();
        Model acting = networks.model();
        Actor.Noise noise = learner.noise(progress);
        int episodes = sources.size() * -Math.floorDiv(-EPISODES_PER_ROUND, sources.size());
        List<SplittableRandom> randoms =
                Stream.generate(random::split).limit(episodes).toList();
        List<Trajectory> trajectories = IntStream.range(0, episodes)
                .parallel()
                .mapToObj(at -> Trajectory.of(
                        sources.get(at % sources.size()).draw().apply(randoms.get(at)),
                        ROLLOUTS_PER_EPISODE,
                        () -> new Actor(acting.judge(), noise, randoms.get(at)),
                        recipe.encoder(),
                        recipe.reward()))
                .flatMap(List::stream)
                .toList();
        learner.learn(trajectories, progress, random);
        double part = Math.min(1, 1 / (AVERAGED * recipe.rounds()));
        Model now = networks.model();
        average = new Model(
                "", "", mix(average.jobs(), now.jobs(), part), mix(average.nodes(), now.nodes(), part), now.runTimes());
    }

    private static Network mix(Network old, Network fresh, double part) {
        float[] mixed = old.parameters();
        float[] added = fresh.parameters();
        for (int at = 0; at < mixed.length; at++) {
            mixed[at] += (float) (part * (added[at] - mixed[at]));
        }
        return new Network(old.layout(), mixed);
    }

    private void validate() {
        Policy policy = average.policy("model");
        List<Double> losses = validation.stream()
                .map(bench -> bench.of(policy).loss(recipe.reward()))
                .toList();
        Point point = new Point(round, seconds(), losses);
        boolean better = curve.stream().allMatch(earlier -> point.loss() < earlier.loss());
        best = better ? average : best;
        curve.add(point);
        listener.validated(point, better);
    }

    private double seconds() {
        return (System.nanoTime() - began) / 1e9;
    }

    static String identity(Recipe recipe, List<TrainingSource> sources) {
        return recipe + " " + Model.features(Judge.Question.JOB).size() + " "
                + sources.stream().map(TrainingSource::identity).toList();
    }

    private String notes() {
        return Stream.concat(
                        Stream.of("Trained with the reward " + recipe.reward().text() + " and seed " + recipe.seed()
                                + ", on "
                                + sources.stream().map(TrainingSource::name).collect(Collectors.joining(", ")) + "."),
                        sources.stream()
                                .flatMap(source -> source.credits().stream())
                                .distinct())
                .collect(Collectors.joining("\n"));
    }

    private void save(Path file) throws IOException {
        List<TrainableNetwork.SavedState> states =
                networks.all().stream().map(TrainableNetwork::state).toList();
        new Checkpoint(
                        identity(recipe, sources),
                        round,
                        seconds(),
                        states,
                        ModelFile.write(average),
                        ModelFile.write(best),
                        curve)
                .write(file);
    }

    private void resume(Path file, Checkpoint saved) {
        average = ModelFile.read(file.toString(), saved.average());
        best = ModelFile.read(file.toString(), saved.best());
        for (int at = 0; at < networks.all().size(); at++) {
            networks.all().get(at).restore(saved.networks().get(at));
        }
        round = saved.round();
        curve.addAll(saved.curve());
        began -= (long) (saved.seconds() * 1e9);
        listener.resumed(round);
    }
}
