package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.timeline.Hold;

/**
 * A job that holds resources, from its launch until its nodes are clean.
 *
 * @param end when its walltime is over
 * @param finishing it has ended or is being stopped, so its resources are about to be free
 */
public record Running(Job job, long start, long end, Allocation allocation, boolean finishing) {
    public long id() {
        return job.id();
    }

    /** When its resources are expected back, which is never now. */
    public long endAsOf(long now) {
        return finishing ? now + 1 : Math.max(end, now + 1);
    }

    public Hold hold(long[] amounts) {
        return new Hold(job.id(), finishing ? 0 : end, amounts, job.sharing().timesharing(), job.bestEffort());
    }
}
