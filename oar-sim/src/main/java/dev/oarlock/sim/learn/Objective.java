package dev.oarlock.sim.learn;

import dev.oarlock.core.replay.Metrics;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** A part of the reward. Each is a cost that accrues over time, and whose sum follows one figure of a replay. */
public enum Objective {
    WAIT(run -> run.meanWait() + 1),
    SLOWDOWN(Metrics::meanBoundedSlowdown),
    LONGEST_WAIT(run -> run.maxWait() + 1.0),
    /** The mean over users of their mean wait, in which one user's thousand jobs count no more than another's one. */
    FAIRNESS(run -> run.meanUserWait() + 1),
    GPU(run -> run.gpuAllocation() == 0 ? 1 : 1 / run.gpuAllocation()),
    CPU(run -> 1 / run.cpuAllocation()),
    BALANCE(run -> run.loadVariance() + 1e-6),
    COMPLETION(Metrics::meanCompletion),
    ENERGY(Metrics::energyKwh),
    QUEUE(run -> run.meanQueueLength() + 1e-3);

    @SuppressWarnings("ImmutableEnumChecker") // They are pure functions.
    private final ToDoubleFunction<Metrics> figure;

    Objective(ToDoubleFunction<Metrics> figure) {
        this.figure = figure;
    }

    /** Below 1 if the run did better than the baseline. */
    public double ratio(Metrics run, Metrics baseline) {
        return figure.applyAsDouble(run) / figure.applyAsDouble(baseline);
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
