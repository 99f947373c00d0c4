package dev.oarlock.core.replay;

import dev.oarlock.core.text.Refusal;

/**
 * The weights of the combined score, of which only the proportions matter. The score is the weighted geometric mean of
 * five ratios to a baseline on the same jobs, each turned so that more is better. The baseline scores 1.
 *
 * @param response the time until a job starts
 * @param energy efficiency: the same jobs for less energy
 */
public record Score(double completion, double utilisation, double response, double energy, double queue) {
    public static final Score EVEN = new Score(20, 20, 20, 20, 20);

    /** Keeps the score finite where nobody waits at all. */
    private static final double WIDEST_RATIO = 100;

    public Score {
        double least = Math.min(Math.min(completion, utilisation), Math.min(response, Math.min(energy, queue)));
        if (!(least >= 0 && completion + utilisation + response + energy + queue > 0)) {
            throw Refusal.malformed("no weight can be below 0, and one must be above it");
        }
    }

    public double of(Metrics run, Metrics baseline) {
        double sum = completion * gain(baseline.meanCompletion(), run.meanCompletion())
                + utilisation * gain(run.utilisation(), baseline.utilisation())
                + response * gain(baseline.meanWait(), run.meanWait())
                + energy * gain(baseline.energyKwh(), run.energyKwh())
                + queue * gain(baseline.meanQueueLength(), run.meanQueueLength());
        return StrictMath.exp(sum / (completion + utilisation + response + energy + queue));
    }

    private static double gain(double above, double below) {
        double ratio = above + below == 0 ? 1 : above / below;
        return StrictMath.log(Math.max(1 / WIDEST_RATIO, Math.min(WIDEST_RATIO, ratio)));
    }
}
