package dev.oarlock.policies.placements;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.policy.Choice;
import dev.oarlock.core.policy.Placement;

/** The node with the lowest load, which is the mean of the parts of its cores and of its GPUs that are in use. */
public final class Spread implements Placement {
    /** Loads that differ only by rounding must tie. */
    private static final double PRECISION = 1e9;

    @Override
    public String name() {
        return "spread";
    }

    @Override
    public double score(Choice choice) {
        Amounts capacity = choice.capacity();
        Amounts free = choice.free();
        double cores = 1 - (double) free.cores() / capacity.cores();
        double load = capacity.gpuThousandths() == 0 ? cores : (cores + 1 - free.gpus() / capacity.gpus()) / 2;
        return Math.rint(load * PRECISION);
    }

    /** On a large cluster, the first nodes that fit would fill up while the last stayed idle. */
    @Override
    public int sample() {
        return Integer.MAX_VALUE;
    }
}
