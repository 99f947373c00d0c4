package dev.oarlock.core.plan;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;
import java.util.Optional;

/** The questions that can be asked of a snapshot. Every answer is pure, and any thread may ask. */
public final class Planner {
    public Planner(Policies policies, PolicyRunner runner) {}

    /** What to start and preempt now. It stops as soon as nothing more can start. */
    public Cycle cycle(Snapshot snapshot, long now) {
        throw new UnsupportedOperationException();
    }

    /** A start and a reason for every waiting job. It can take seconds, so it belongs off the controller's thread. */
    public Forecast forecast(Snapshot snapshot, long now) {
        throw new UnsupportedOperationException();
    }

    /** Empty unless the job waits, is on hold or is reserved. */
    public Optional<Explanation> explain(Snapshot snapshot, long now, long job) {
        throw new UnsupportedOperationException();
    }

    /** What would become of a job if it were submitted now. Its id must be above all others. */
    public Explanation dryRun(Snapshot snapshot, long now, Job job) {
        throw new UnsupportedOperationException();
    }

    /** Empty if the request fits the empty cluster. Nodes that are down count, and dead ones do not. */
    public Optional<Misfit> misfit(Snapshot snapshot, Request request) {
        throw new UnsupportedOperationException();
    }

    /** Whether a job can be promised this start. It goes ahead of waiting jobs, and around everything else. */
    public Acceptance reserve(Snapshot snapshot, long now, Job job, long start) {
        throw new UnsupportedOperationException();
    }

    /**
     * The latest end that a running job may have without breaking a reservation, a maintenance window, a quota, its
     * deadline or its container. It is never before the present end, and is {@code Long.MAX_VALUE} if nothing limits it.
     */
    public long latestEnd(Snapshot snapshot, long now, long job) {
        throw new UnsupportedOperationException();
    }
}
