package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.request.Request;

/**
 * An accepted advance reservation that has not started. The request and the time are the promise. The allocation is
 * kept so that jobs are backfilled around the same resources in every cycle, and changes if they fail.
 *
 * @param alternative the index of the job's request that was accepted
 */
public record Reservation(Job job, long start, int alternative, Allocation allocation) {
    public long id() {
        return job.id();
    }

    public Request request() {
        return job.alternatives().get(alternative);
    }

    public long end() {
        return start + request().walltime();
    }
}
