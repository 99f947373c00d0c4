package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Spelling;

/**
 * The sum of what some running jobs hold, for quotas and fair share.
 *
 * @param gpuWalltime GPU thousandths times walltime
 * @param timesStart amounts times start time. It may overflow, which cancels out in {@link #usedUntil}
 */
public record Tally(long jobs, Amounts amounts, long gpuWalltime, Amounts timesStart) {
    public static final Tally NONE = new Tally(0, Amounts.NONE, 0, Amounts.NONE);

    /** Whose jobs a tally counts. */
    public record Owner(String user, String project, String queue, boolean bestEffort) {
        public Owner {
            project = Spelling.key(project);
        }

        public static Owner of(Job job) {
            return new Owner(job.user(), job.project(), job.queue(), job.bestEffort());
        }
    }

    public static Tally of(Amounts amounts, long start, long end) {
        return new Tally(1, amounts, amounts.gpuThousandths() * (end - start), amounts.times(start));
    }

    public Tally plus(Tally other) {
        return new Tally(
                jobs + other.jobs,
                amounts.plus(other.amounts),
                gpuWalltime + other.gpuWalltime,
                timesStart.plus(other.timesStart));
    }

    public Tally minus(Tally other) {
        return plus(new Tally(-other.jobs, other.amounts.times(-1), -other.gpuWalltime, other.timesStart.times(-1)));
    }

    /** Amounts times the seconds for which they will have been held. */
    public Amounts usedUntil(long time) {
        return amounts.times(time).plus(timesStart.times(-1));
    }

    /** In the unit of a quota's limit. */
    public double in(Quota.Measure measure) {
        return switch (measure) {
            case JOBS -> (double) jobs;
            case CORES -> (double) amounts.cores();
            case GPUS -> amounts.gpus();
            case GPU_HOURS -> gpuWalltime / (3600.0 * Pool.WHOLE_GPU);
        };
    }
}
