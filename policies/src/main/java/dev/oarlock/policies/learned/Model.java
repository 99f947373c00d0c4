package dev.oarlock.policies.learned;

import dev.oarlock.core.policy.Policy;
import java.util.List;

/**
 * What a learned policy has learned.
 *
 * @param algorithm {@code dqn}, {@code ppo} or whatever else trained it
 * @param notes how it was trained, and on whose data
 */
public record Model(String algorithm, String notes, Network jobs, Network nodes) {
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
        return (question, features) -> (question == Judge.Question.JOB ? ofJobs : ofNodes).score(features);
    }

    public Policy policy(String name) {
        return new LearnedPolicy(name, jobs.layout().encoder(), this::judge);
    }
}
