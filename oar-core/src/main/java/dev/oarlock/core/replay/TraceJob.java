package dev.oarlock.core.replay;

import dev.oarlock.core.workload.Job;
import java.util.List;

/**
 * One job of a workload, with what no policy may know: how long it will run.
 *
 * @param name what the log calls it
 * @param run seconds, at least 1. It is stopped sooner if its walltime is shorter
 * @param reserved it asks to be promised its {@link Job#notBefore} as a start
 * @param recordedWait the seconds that it waited in reality, or {@link #UNKNOWN}
 */
public record TraceJob(String name, Job job, long run, boolean reserved, long recordedWait) {
    public static final long UNKNOWN = -1;

    public TraceJob {
        if (run < 1) {
            throw new IllegalArgumentException("job " + name + " must run for a second at least");
        }
    }

    public static TraceJob of(Job job, long run) {
        return new TraceJob(Long.toString(job.id()), job, run, false, UNKNOWN);
    }

    public long submitTime() {
        return job.submitTime();
    }

    /** From when it counts as waiting: a job that asked for a later start is not kept waiting until then. */
    public long readyTime() {
        return job.readyTime();
    }

    /** The same job with another rank and submit time. An earliest start moves with it. */
    public TraceJob moved(long id, long submitTime, List<Long> parents) {
        long notBefore = job.notBefore() == 0 ? 0 : job.notBefore() + submitTime - job.submitTime();
        Job moved = job.with(same -> same.id(id)
                .submitTime(submitTime)
                .notBefore(notBefore)
                .parents(parents)
                .held(false)
                .deadline(Job.NO_DEADLINE)
                .promotion(0)
                .claimant(false));
        return new TraceJob(name, moved, run, reserved, recordedWait);
    }
}
