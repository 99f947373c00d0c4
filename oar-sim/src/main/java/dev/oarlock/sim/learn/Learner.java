package dev.oarlock.sim.learn;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A reinforcement learning algorithm, which updates the networks from rollouts. Progress runs from 0 to 1 over the
 * whole training.
 */
interface Learner {
    /** A policy gradient needs its choices drawn from the policy itself. */
    default Actor.Noise noise(double progress) {
        return Actor.Noise.SOFTMAX;
    }

    /** The trajectories are those of one round, made with the networks as they are now. */
    void learn(List<Trajectory> trajectories, double progress, RandomGenerator random);

    /** It falls to a third, so that the last checkpoints are not the noisiest. */
    static double rate(Recipe recipe, double progress) {
        return recipe.learningRate() * (1 - 2 * progress / 3);
    }
}
