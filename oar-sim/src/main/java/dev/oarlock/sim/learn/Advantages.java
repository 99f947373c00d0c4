package dev.oarlock.sim.learn;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Generalised advantage estimation, and the training of the critic. One step is one cell of time, as {@link RolloutCosts} cuts
 * them.
 */
final class Advantages {
    /** A decision, and how much better things went after it than the critic expected. */
    record Sample(ScoredChoice decision, double advantage) {}

    /** A choice this sure has next to no gradient, whatever follows it. */
    private static final double SURE = 0.995;

    /** A rare burst must not swamp a whole round. */
    private static final double WIDEST = 3;

    private static final int CRITIC_STEPS = 2;

    private final Networks networks;
    private final double lambda;
    private final List<TrainableNetwork.Slopes> forCritic =
            Stream.generate(TrainableNetwork.Slopes::new).limit(CRITIC_STEPS).toList();

    Advantages(Networks networks, double lambda) {
        this.networks = networks;
        this.lambda = lambda;
    }

    List<Sample> of(Trajectory trajectory) {
        double[] values = trajectory.values(networks.critic().network());
        double[] advantages = new double[values.length];
        for (int cell = values.length - 2; cell >= 0; cell--) {
            double surprise = trajectory.rewards()[cell] + Trajectory.DISCOUNT * values[cell + 1] - values[cell];
            advantages[cell] = surprise + Trajectory.DISCOUNT * lambda * advantages[cell + 1];
        }
        List<Sample> samples = new ArrayList<>();
        for (int at = 0; at < trajectory.cells().length; at++) {
            int cell = trajectory.cells()[at];
            if (at == 0 || cell != trajectory.cells()[at - 1]) {
                forCritic.get(cell % CRITIC_STEPS).add(trajectory.states()[cell], values[cell] + advantages[cell], 0);
            }
            ScoredChoice decision = trajectory.decisions().get(at);
            if (ScoredChoice.softmax(decision.scores())[ScoredChoice.best(decision.scores())] < SURE) {
                samples.add(new Sample(decision, Math.max(-WIDEST, Math.min(WIDEST, advantages[cell]))));
            }
        }
        return samples;
    }

    /** Moves the critic towards the returns of the trajectories that were estimated. */
    void teachCritic() {
        forCritic.forEach(slopes -> networks.critic().step(slopes, Networks.CRITIC_RATE));
    }

    /** The slopes of {@code -weight * log(chance of the choice taken) - bonus * entropy}, over the legal choices only. */
    static void addSlopes(
            ScoredChoice decision, double[] scores, double weight, double bonus, TrainableNetwork.Slopes slopes) {
        double[] chances = ScoredChoice.softmax(scores);
        double[] logs = new double[chances.length];
        double entropy = 0;
        for (int at = 0; at < chances.length; at++) {
            logs[at] = Math.log(chances[at] + 1e-30);
            entropy -= chances[at] * logs[at];
        }
        for (int at = 0; at < chances.length; at++) {
            double slope = weight * (chances[at] - (at == decision.taken() ? 1 : 0))
                    + bonus * chances[at] * (logs[at] + entropy);
            if (Math.abs(slope) > 1e-3) {
                slopes.add(decision.choices()[at], scores[at], slope);
            }
        }
    }
}
