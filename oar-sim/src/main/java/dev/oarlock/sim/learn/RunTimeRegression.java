package dev.oarlock.sim.learn;

import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.workload.Job;
import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.LearnedPolicy;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.Network;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * Teaches the predictor how long jobs run, from what could be known of them while they waited. The loss is the gamma
 * deviance, whose best answer is the mean: what a job costs those behind it is its mean run, and not its usual one.
 */
final class RunTimeRegression {
    private static final int STEPS = 600;
    private static final int BATCH = 512;
    private static final int EPISODES_PER_SOURCE = 16;
    private static final double FIRST_RATE = 1e-2;
    private static final double LAST_RATE = 3e-4;
    private static final double SHORTEST = 10;

    /** One run that is thousands of times longer than expected must not swamp its batch. */
    private static final double WIDEST_ERROR = 2.5;

    private RunTimeRegression() {}

    /** The run is the logarithm of its ratio to the walltime. */
    @SuppressWarnings("ArrayRecordComponent") // None is changed once made.
    private record Example(float[] features, double run) {}

    static void teach(TrainableNetwork predictor, List<TrainingSource> sources, RandomGenerator random) {
        List<Example> examples = new ArrayList<>();
        for (TrainingSource source : sources) {
            // Jobs without users are never predicted, so a source that gives no example at first is left.
            int before = examples.size();
            for (int at = 0; at < EPISODES_PER_SOURCE && (at < 2 || examples.size() > before); at++) {
                examples.addAll(examples(source.draw().apply(random)));
            }
        }
        if (examples.isEmpty()) {
            predictor.set(new float[predictor.network().layout().parameters()]);
            return;
        }
        for (int step = 0; step < STEPS; step++) {
            Network.Scorer scorer = predictor.network().scorer();
            TrainableNetwork.Slopes batch = new TrainableNetwork.Slopes();
            random.ints(BATCH, 0, examples.size()).mapToObj(examples::get).forEachOrdered(example -> {
                double score = scorer.score(example.features);
                double error = Math.min(WIDEST_ERROR, example.run - Model.RUN_SCALE * score);
                batch.add(example.features, score, 1 - Math.exp(error));
            });
            predictor.step(batch, FIRST_RATE + (LAST_RATE - FIRST_RATE) * step / STEPS);
        }
    }

    /** Each job that a pass had to predict, as it looked the last time. */
    private static List<Example> examples(Episode episode) {
        Map<Long, float[]> seen = new HashMap<>();
        Judge noting = new Judge() {
            @Override
            public double score(Question question, float[] features) {
                return Teacher.JUDGE.score(question, features);
            }

            @Override
            public double runTime(Job job, float[] features) {
                seen.put(job.id(), features);
                return Teacher.JUDGE.runTime(job, features);
            }
        };
        episode.replay(new LearnedPolicy("teacher", false, () -> noting), Replay.Observer.NONE);
        List<Example> examples = new ArrayList<>();
        for (TraceJob job : episode.jobs()) {
            float[] features = seen.get(job.job().id());
            long walltime = job.job().walltime();
            if (features != null) {
                examples.add(new Example(
                        features, Math.log((Math.min(job.run(), walltime) + SHORTEST) / (walltime + SHORTEST))));
            }
        }
        return examples;
    }
}
