package dev.oarlock.policies.placements;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.policy.Choice;
import dev.oarlock.core.policy.Placement;

/**
 * The node on which the job strands the least GPU. A GPU is stranded if it is free but lacks its even share of the
 * node's cores or memory, and what is left of a device that a share has broken into counts for half. Among equals the
 * fullest node wins.
 */
public final class LeastFragmentation implements Placement {
    private static final double BROKEN = 0.5;
    /** Small enough that a thousandth of a stranded GPU outweighs any node's free resources. */
    private static final double FULLNESS = 1e-8;

    @Override
    public String name() {
        return "fragmentation";
    }

    @Override
    public double score(Choice choice) {
        Amounts capacity = choice.capacity();
        Amounts free = choice.free();
        double fullest = FULLNESS * free.coreEquivalents();
        if (free.gpuThousandths() == 0) {
            return fullest;
        }
        Amounts left = free.plus(choice.taken().times(-1));
        return stranded(left, choice.idleGpusAfter(), capacity)
                - stranded(free, choice.idleGpusBefore(), capacity)
                + fullest;
    }

    private static double stranded(Amounts free, int idle, Amounts capacity) {
        double fed = (double) free.cores() / capacity.cores();
        if (capacity.memoryMb() > 0) {
            fed = Math.min(fed, (double) free.memoryMb() / capacity.memoryMb());
        }
        double stranded = Math.max(0, free.gpus() - fed * capacity.gpus()) + BROKEN * (free.gpus() - idle);
        return Math.rint(stranded * Pool.WHOLE_GPU) / Pool.WHOLE_GPU;
    }

    @Override
    public int sample() {
        return 64;
    }
}
