package dev.oarlock.core.plan.result;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;

/**
 * A job that starts now.
 *
 * @param alternative the index of the request that it gets
 * @param walltime that of the request, but less for a reservation that starts late
 */
public record Start(Job job, int alternative, long walltime, Allocation allocation) {
    public Running running(long now) {
        return new Running(job, now, now + walltime, allocation, false);
    }
}
