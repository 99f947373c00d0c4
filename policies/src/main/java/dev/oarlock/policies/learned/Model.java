package dev.oarlock.policies.learned;

import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.workload.Job;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a learned policy has learned.
 *
 * @param algorithm {@code dqn}, {@code ppo} or whatever else trained it
 * @param notes how it was trained, and on whose data
 * @param runTimes the predictor of run times, which a model in the first format lacks
 */
public record Model(
        String algorithm,
        String notes,
        Network jobs,
        Network nodes,
        @Nullable Network runTimes) {
    /** The names of the predictor's inputs. */
    public static final List<String> RUN_FEATURES = RunFeatures.NAMES;

    /** What the predictor's output is multiplied by, to give {@link Judge#runTime}. */
    public static final double RUN_SCALE = RunFeatures.SCALE;

    /** The names of the inputs that this release gives a network, in their order. */
    public static List<String> features(Judge.Question question) {
        return question == Judge.Question.JOB ? JobFeatures.NAMES : NodeFeatures.NAMES;
    }

    public Network network(Judge.Question question) {
        return question == Judge.Question.JOB ? jobs : nodes;
    }

    /** For one thread. */
    public Judge judge() {
        Network.Scorer ofJobs = jobs.scorer();
        Network.Scorer ofNodes = nodes.scorer();
        Judge scores = (question, features) -> (question == Judge.Question.JOB ? ofJobs : ofNodes).score(features);
        return runTimes == null ? scores : predicting(runTimes, scores);
    }

    /** A judge's scores, with a network's predictions. For one thread. */
    public static Judge predicting(Network runTimes, Judge scores) {
        Network.Scorer predictor = runTimes.scorer();
        return new Judge() {
            @Override
            public double score(Question question, float[] features) {
                return scores.score(question, features);
            }

            @Override
            public double runTime(Job job, float[] features) {
                return RUN_SCALE * predictor.score(features);
            }
        };
    }

    public Policy policy(String name) {
        return new LearnedPolicy(name, jobs.layout().encoder(), this::judge);
    }
}
