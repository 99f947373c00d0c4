package dev.oarlock.core.plan.limits;

import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The conditions that keep a job from being planned, whatever is free: holds, queues, dependencies and dates. */
public final class JobGates {
    private JobGates() {}

    /** Null if the job may be considered now. Quotas are not looked at, since they change as jobs are started. */
    public static @Nullable Reason closed(Snapshot snapshot, long now, Job job, List<Shape> shapes) {
        Reason reason = barred(snapshot, job);
        if (reason != null) {
            return reason;
        }
        boolean possible = false;
        boolean inService = false;
        boolean inTime = false;
        for (int at = 0; at < shapes.size(); at++) {
            boolean usable = shapes.get(at).isInService(snapshot.cluster());
            possible |= shapes.get(at).isPossible();
            inService |= usable;
            inTime |= usable && now + job.alternatives().get(at).walltime() <= job.deadline();
        }
        if (!possible) {
            return Reason.IMPOSSIBLE;
        }
        if (!inService) {
            return Reason.NODES_DOWN;
        }
        if (!inTime) {
            return Reason.DEADLINE;
        }
        reason = dependency(snapshot, job);
        return reason == null && job.notBefore() > now ? Reason.POSTPONED : reason;
    }

    /** What only a person can lift. */
    public static @Nullable Reason barred(Snapshot snapshot, Job job) {
        if (job.held()) {
            return Reason.HELD;
        }
        Queue queue = snapshot.site().queue(job.queue());
        if (queue != null && queue.enabled()) {
            return null;
        }
        return new Reason(
                Reason.Kind.QUEUE_DISABLED, "queue " + job.queue() + (queue == null ? " is gone" : " is disabled"));
    }

    public static @Nullable Reason dependency(Snapshot snapshot, Job job) {
        // The last parents are the likeliest to be unfinished.
        for (int at = job.parents().size() - 1; at >= 0; at--) {
            if (snapshot.isUnfinished(job.parents().get(at))) {
                return new Reason(
                        Reason.Kind.DEPENDENCY,
                        "waiting for job " + job.parents().get(at));
            }
        }
        for (int at = job.parentArrays().size() - 1; at >= 0; at--) {
            if (snapshot.isUnfinishedArray(job.parentArrays().get(at))) {
                return new Reason(
                        Reason.Kind.DEPENDENCY,
                        "waiting for array " + job.parentArrays().get(at));
            }
        }
        return null;
    }
}
