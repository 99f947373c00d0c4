package dev.oarlock.sim.learn;

import dev.oarlock.core.text.Refusal;
import io.soabase.recordbuilder.core.RecordBuilder;

/** How the chance that DQN explores falls during training, from a start to a floor. */
@RecordBuilder
public record Exploration(Decay decay, double start, double threshold, double floor)
        implements ExplorationBuilder.With {
    public static final Exploration USUAL = new Exploration(Decay.TWO_STAGE, 0.8, 0.3, 0.1);

    /** The part of the training by which two-stage decay reaches the threshold. */
    private static final double FIRST_STAGE = 0.2;

    public enum Decay {
        /** In a line down to the threshold, and in a flatter one from there to the floor. */
        TWO_STAGE,
        ONE_STAGE,
        EXPONENTIAL,
        /** At the threshold throughout. */
        FIXED
    }

    public Exploration {
        if (!(start <= 1 && start >= threshold && threshold >= floor && floor > 0)) {
            throw Refusal.malformed("--epsilon must fall from at most 1 to above 0, as in 0.8,0.3,0.1");
        }
    }

    double chance(double progress) {
        return switch (decay) {
            case TWO_STAGE -> twoStage(progress);
            case ONE_STAGE -> start + (floor - start) * progress;
            case EXPONENTIAL -> start * Math.pow(floor / start, progress);
            case FIXED -> threshold;
        };
    }

    private double twoStage(double progress) {
        // With a threshold close to the start, the first stage is cut short so that it stays the steeper.
        double turn = start == floor ? 0 : Math.min(FIRST_STAGE, (start - threshold) / (start - floor) / 2);
        return progress < turn
                ? start + (threshold - start) * progress / turn
                : threshold + (floor - threshold) * (progress - turn) / (1 - turn);
    }
}
