package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Asynchronous advantage actor-critic. Each worker takes one gradient from its own rollouts and its own, ageing copy of
 * the networks, and adds it to the shared ones with no clipping. The workers report in a fixed order, so a seed repeats.
 */
record A3cLearner(Networks networks, Recipe recipe) implements Learner {
    private static final int WORKERS = 4;
    private static final double LAMBDA = 1;
    private static final double ENTROPY_BONUS = 0.01;

    @Override
    public void learn(List<Trajectory> trajectories, double progress, RandomGenerator random) {
        Model copy = networks.model();
        Advantages advantages = new Advantages(networks, LAMBDA);
        for (int worker = 0; worker < WORKERS; worker++) {
            List<Advantages.Sample> samples = new ArrayList<>();
            for (int at = worker; at < trajectories.size(); at += WORKERS) {
                samples.addAll(advantages.of(trajectories.get(at)));
            }
            for (Judge.Question question : Judge.Question.values()) {
                TrainableNetwork.Slopes slopes = new TrainableNetwork.Slopes();
                for (Advantages.Sample sample : samples) {
                    ScoredChoice decision = sample.decision();
                    if (decision.question() == question) {
                        Advantages.addSlopes(decision, decision.scores(), sample.advantage(), ENTROPY_BONUS, slopes);
                    }
                }
                networks.of(question).stepAs(copy.network(question), slopes, Learner.rate(recipe, progress));
            }
        }
        advantages.teachCritic();
    }
}
