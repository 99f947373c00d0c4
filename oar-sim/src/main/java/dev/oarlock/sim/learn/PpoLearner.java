package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.Judge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.random.RandomGenerator;

/** Proximal policy optimisation: a few passes over each round's decisions, with the change in each chance clipped. */
record PpoLearner(Networks networks, Recipe recipe) implements Learner {
    private static final double CLIP = 0.2;
    private static final double LAMBDA = 0.9;
    private static final double ENTROPY_BONUS = 0.002;
    private static final int EPOCHS = 2;
    private static final int MINIBATCHES = 2;

    /** The passes stop once the policy has moved this far from the one that acted. */
    private static final double MOST_DIVERGENCE = 0.02;

    @Override
    public void learn(List<Trajectory> trajectories, double progress, RandomGenerator random) {
        Advantages advantages = new Advantages(networks, LAMBDA);
        List<Advantages.Sample> samples = new ArrayList<>();
        trajectories.forEach(trajectory -> samples.addAll(advantages.of(trajectory)));
        advantages.teachCritic();
        for (Judge.Question question : Judge.Question.values()) {
            List<Advantages.Sample> own = new ArrayList<>(samples);
            own.removeIf(sample -> sample.decision().question() != question);
            boolean near = true;
            for (int step = 0; near && step < EPOCHS * MINIBATCHES; step++) {
                int part = step % MINIBATCHES;
                if (part == 0) {
                    Collections.shuffle(own, new Random(random.nextLong()));
                }
                near = step(
                        question,
                        own.subList(own.size() * part / MINIBATCHES, own.size() * (part + 1) / MINIBATCHES),
                        Learner.rate(recipe, progress));
            }
        }
    }

    private boolean step(Judge.Question question, List<Advantages.Sample> batch, double rate) {
        Judge judge = networks.model().judge();
        TrainableNetwork.Slopes slopes = new TrainableNetwork.Slopes();
        double divergence = 0;
        for (Advantages.Sample sample : batch) {
            ScoredChoice decision = sample.decision();
            double[] scores = decision.scoredBy(judge);
            double ratio = ScoredChoice.softmax(scores)[decision.taken()]
                    / ScoredChoice.softmax(decision.scores())[decision.taken()];
            divergence += ratio - 1 - Math.log(ratio);
            Advantages.addSlopes(decision, scores, weight(sample.advantage(), ratio), ENTROPY_BONUS, slopes);
        }
        if (!(divergence <= MOST_DIVERGENCE * batch.size())) {
            return false;
        }
        networks.of(question).step(slopes, rate);
        return true;
    }

    /** Nothing more is gained once a chance has moved by the clip, in the direction that its advantage asks for. */
    static double weight(double advantage, double ratio) {
        return (advantage > 0 ? ratio > 1 + CLIP : ratio < 1 - CLIP) ? 0 : advantage * ratio;
    }
}
