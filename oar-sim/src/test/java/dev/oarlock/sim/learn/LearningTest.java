package dev.oarlock.sim.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Score;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.Network;
import dev.oarlock.sim.experiment.PolicyChoice;
import dev.oarlock.sim.generate.SyntheticWorkload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LearningTest {
    private static final Setup ONE_CORE = Setup.of(ClusterFile.uniform(1, 1, 0));
    private static final Setup TWO_NODES = Setup.of(ClusterFile.uniform(2, 2, 0));

    @TempDir
    Path folder;

    private static void add(List<TraceJob> jobs, long submit, String request, long run) {
        List<Request> asked = List.of(Request.stored(request).withWalltime(run));
        jobs.add(TraceJob.of(Job.builder(jobs.size() + 1L, "", submit, asked).build(), run));
    }

    /** Bursts of short and long jobs for one core, where shortest first is best. */
    private static Episode bursts(RandomGenerator random) {
        List<TraceJob> jobs = new ArrayList<>();
        for (int job = 0; job < 30; job++) {
            add(jobs, job / 5 * 6000L, "/core=1", job % 5 < 2 ? random.nextInt(900, 1100) : random.nextInt(20, 100));
        }
        return new Episode(ONE_CORE, jobs);
    }

    /** Two small jobs, and then one that needs a whole node. It waits unless the first two share theirs. */
    private static Episode packing(RandomGenerator random) {
        List<TraceJob> jobs = new ArrayList<>();
        for (long start = 0; start < 20_000; start += 2000) {
            add(jobs, start, "/core=1", random.nextInt(900, 1100));
            add(jobs, start + 1, "/core=1", random.nextInt(900, 1100));
            add(jobs, start + 2, "/host=1", random.nextInt(100, 200));
        }
        return new Episode(TWO_NODES, jobs);
    }

    private double meanWait(Algorithm algorithm, int rounds, long seed, Function<RandomGenerator, Episode> task)
            throws IOException {
        TrainingSource source =
                new TrainingSource("task", "", List.of(), task, List.of(task.apply(new Random(1))), List.of());
        Recipe recipe = new Recipe(
                algorithm,
                Reward.parse("wait"),
                List.of(8),
                Network.Activation.RELU,
                false,
                Exploration.USUAL,
                0,
                rounds,
                0.02,
                seed);
        Model model = new Trainer(recipe, List.of(source), Trainer.ProgressListener.NONE)
                .train(folder.resolve(rounds + " " + seed), Duration.ofHours(1))
                .model();
        return task.apply(new Random(2)).under(model.policy("model")).meanWait();
    }

    /** An untrained network is right by luck about every other time, so this starts from the first that fails. */
    private double trainedFromWorseThan(double failing, Algorithm algorithm, Function<RandomGenerator, Episode> task)
            throws IOException {
        for (long seed = 1; seed <= 10; seed++) {
            if (meanWait(algorithm, 0, seed, task) > failing) {
                return meanWait(algorithm, 10, seed, task);
            }
        }
        throw new AssertionError("the task needs no training");
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void eachAlgorithmLearnsWhichJobGoesFirst(Algorithm algorithm) throws IOException {
        double best = bursts(new Random(2)).under(new PolicyChoice("sjf", "")).meanWait();
        assertThat(trainedFromWorseThan(2 * best, algorithm, LearningTest::bursts))
                .isLessThan(1.15 * best);
    }

    @ParameterizedTest
    @EnumSource(names = {"DQN", "PPO"})
    void andWhichNodeItGets(Algorithm algorithm) throws IOException {
        assertThat(trainedFromWorseThan(200, algorithm, LearningTest::packing)).isZero();
    }

    @Test
    void theCostsAddUpToTheFiguresOfTheReplay() {
        Setup setup = Setup.of(ClusterFile.uniform(3, 16, 4));
        Episode episode = new Episode(setup, SyntheticWorkload.generate(setup.nodes(), 200, 5, 1, 1));
        RolloutCosts costs = new RolloutCosts(episode);
        costs.close(episode.replay(Teacher.POLICY, costs));
        Metrics run = episode.under(Teacher.POLICY);
        Map<Objective, Double> expected = Map.of(
                Objective.WAIT, (double) run.totalWait(),
                Objective.COMPLETION, run.meanCompletion() * run.jobs(),
                Objective.GPU, (1 - run.gpuAllocation()) * run.makespan(),
                Objective.CPU, (1 - run.cpuAllocation()) * run.makespan(),
                Objective.BALANCE, run.loadVariance() * run.makespan(),
                Objective.ENERGY, run.energyKwh() * 3.6e6);
        expected.forEach((objective, total) -> assertThat(IntStream.range(0, costs.cells())
                        .mapToDouble(costs.of(objective)::at)
                        .sum())
                .as(objective.text())
                .isPositive()
                .isCloseTo(total, within(total * 1e-6)));
    }

    @Test
    void theScorePresetFollowsTheCombinedScore() {
        Setup setup = Setup.of(ClusterFile.uniform(3, 16, 4));
        Episode episode = new Episode(setup, SyntheticWorkload.generate(setup.nodes(), 300, 5, 1, 1));
        Metrics easy = episode.under(Episode.BASELINE);
        Metrics fifo = episode.under(new PolicyChoice("fifo", ""));
        assertThat(Math.exp(-Reward.parse("score").loss(fifo, easy) / 5))
                .isLessThan(0.95)
                .isCloseTo(Score.EVEN.of(fifo, easy), within(0.005));
    }

    @ParameterizedTest
    @CsvSource({
        "TWO_STAGE,   0.8, 0.55,  0.3,   0.2,   0.1",
        "ONE_STAGE,   0.8, 0.73,  0.66,  0.38,  0.1",
        "EXPONENTIAL, 0.8, 0.65,  0.528, 0.23,  0.1",
        "FIXED,       0.3, 0.3,   0.3,   0.3,   0.3"
    })
    void explorationDecays(
            Exploration.Decay decay, double start, double tenth, double fifth, double later, double end) {
        Exploration exploration = Exploration.USUAL.withDecay(decay);
        assertThat(DoubleStream.of(0, 0.1, 0.2, 0.6, 1).map(exploration::chance).toArray())
                .containsExactly(new double[] {start, tenth, fifth, later, end}, within(1e-3));
    }

    @ParameterizedTest
    @CsvSource({"1, 1.1, 1.1", "1, 1.3, 0", "1, 0.5, 0.5", "-1, 0.9, -0.9", "-1, 0.7, 0", "-1, 1.5, -1.5"})
    void ppoClipsOnlyWhereTheChangeHasGoneFarEnough(double advantage, double ratio, double weight) {
        assertThat(PpoLearner.weight(advantage, ratio)).isEqualTo(weight);
    }
}
