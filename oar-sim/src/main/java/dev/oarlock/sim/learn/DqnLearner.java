package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.Network;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Deep Q-learning, with a replay buffer, a target network, n-step returns and the Huber loss.
 *
 * <p>The network is a dueling one: Q is the critic's value of the state, plus how far a choice's score is below the best
 * legal one's. One choice changes a return far less than chance does, so the target keeps most of the gap that the
 * target network gave the choice (advantage learning). Evidence then adds up over rounds, where it would be overwritten.
 */
final class DqnLearner implements Learner {
    private static final int CAPACITY = 100_000;
    private static final int STEPS = 10;
    private static final int BATCH = 8192;
    private static final int BATCHES_PER_ROUND = 4;
    private static final int ROUNDS_PER_TARGET = 2;
    private static final double GAP_KEPT = 0.98;

    /** How far apart two scores are whose returns differ by one standard deviation. */
    private static final double SCORE_PER_RETURN = 4;

    /** Exploring favours the runners-up: that a hopeless choice is bad is soon learned. */
    private static final double TEMPERATURE = 2;

    private final Networks networks;
    private final Recipe recipe;
    private final List<Transition> buffer = new ArrayList<>();
    private int oldest;
    private int rounds;
    private Model target;
    private Network targetCritic;

    /**
     * A decision and what followed.
     *
     * @param reward the discounted sum over the next {@link #STEPS} cells
     * @param next the first decision after those, if there is one
     */
    @SuppressWarnings("ArrayRecordComponent") // None is changed once made.
    private record Transition(
            ScoredChoice decision,
            float[] state,
            double reward,
            float @Nullable [] nextState,
            @Nullable ScoredChoice next) {}

    DqnLearner(Networks networks, Recipe recipe) {
        this.networks = networks;
        this.recipe = recipe;
        target = networks.model();
        targetCritic = networks.critic().network();
    }

    @Override
    public Actor.Noise noise(double progress) {
        return new Actor.Noise(recipe.exploration().chance(progress), TEMPERATURE);
    }

    @Override
    public void learn(List<Trajectory> trajectories, double progress, RandomGenerator random) {
        trajectories.forEach(this::remember);
        if (rounds++ % ROUNDS_PER_TARGET == 0) {
            target = networks.model();
            targetCritic = networks.critic().network();
        }
        for (int batch = 0; batch < BATCHES_PER_ROUND && !buffer.isEmpty(); batch++) {
            Minibatch step = new Minibatch();
            random.ints(Math.min(BATCH, buffer.size()), 0, buffer.size()).forEach(at -> step.add(buffer.get(at)));
            step.take(Learner.rate(recipe, progress));
        }
    }

    private void remember(Trajectory trajectory) {
        int[] cells = trajectory.cells();
        int count = trajectory.rewards().length;
        for (int at = 0, next = 0; at < cells.length; at++) {
            int end = cells[at] + STEPS;
            double reward = 0;
            for (int cell = Math.min(end, count) - 1; cell >= cells[at]; cell--) {
                reward = trajectory.rewards()[cell] + Trajectory.DISCOUNT * reward;
            }
            while (next < cells.length && cells[next] < end) {
                next++;
            }
            Transition transition = new Transition(
                    trajectory.decisions().get(at),
                    trajectory.states()[cells[at]],
                    reward,
                    end < count ? trajectory.states()[end] : null,
                    next < cells.length ? trajectory.decisions().get(next) : null);
            if (buffer.size() < CAPACITY) {
                buffer.add(transition);
            } else {
                buffer.set(oldest, transition);
                oldest = (oldest + 1) % CAPACITY;
            }
        }
    }

    private static double gap(double[] scores, int choice) {
        return (scores[choice] - scores[ScoredChoice.best(scores)]) / SCORE_PER_RETURN;
    }

    /** One minibatch. */
    private final class Minibatch {
        private final Judge online = networks.model().judge();
        private final Judge frozen = target.judge();
        private final Network.Scorer value = networks.critic().network().scorer();
        private final Network.Scorer frozenValue = targetCritic.scorer();
        private final TrainableNetwork.Slopes forJobs = new TrainableNetwork.Slopes();
        private final TrainableNetwork.Slopes forNodes = new TrainableNetwork.Slopes();
        private final TrainableNetwork.Slopes forCritic = new TrainableNetwork.Slopes();

        void add(Transition transition) {
            ScoredChoice decision = transition.decision;
            int taken = decision.taken();
            double[] scores = decision.scoredBy(online);
            double stateValue = value.score(transition.state);
            double wanted = transition.reward
                    + Math.pow(Trajectory.DISCOUNT, STEPS) * nextValue(transition)
                    + GAP_KEPT * gap(decision.scoredBy(frozen), taken);
            double slope = Math.max(-1, Math.min(1, stateValue + gap(scores, taken) - wanted));
            forCritic.add(transition.state, stateValue, slope);
            int best = ScoredChoice.best(scores);
            if (taken != best) {
                TrainableNetwork.Slopes slopes = decision.question() == Judge.Question.JOB ? forJobs : forNodes;
                slopes.add(decision.choices()[taken], scores[taken], slope);
                slopes.add(decision.choices()[best], scores[best], -slope);
            }
        }

        /** Plain DQN takes the target network's best choice, whose gap is 0. Double DQN lets the online one choose. */
        private double nextValue(Transition transition) {
            ScoredChoice next = transition.next;
            double stateValue = transition.nextState == null ? 0 : frozenValue.score(transition.nextState);
            return next == null || recipe.algorithm() != Algorithm.DOUBLE_DQN
                    ? stateValue
                    : stateValue + gap(next.scoredBy(frozen), ScoredChoice.best(next.scoredBy(online)));
        }

        void take(double rate) {
            networks.jobs().step(forJobs, rate);
            networks.nodes().step(forNodes, rate);
            networks.critic().step(forCritic, Networks.CRITIC_RATE);
        }
    }
}
