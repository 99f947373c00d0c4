package dev.oarlock.core.workload;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Limits on what runs at once. The user, project and queue are each a name, {@link #EACH} or {@link #ALL}. A job must
 * respect every quota that covers it, except that a name overrides {@code EACH} for the limits that its quota sets.
 * Best-effort jobs count only where their queue is named, and inner jobs not at all, since their container does.
 *
 * @param gpuHours the sum, over running jobs, of GPUs times walltime. Like the other limits, it may be {@link #NONE}
 */
public record Quota(
        long id, String user, String project, String queue, long jobs, long cores, long gpus, long gpuHours) {
    /** Everyone together. */
    public static final String ALL = "*";

    /** Each one separately. */
    public static final String EACH = "/";

    public static final long NONE = -1;

    public enum Measure {
        JOBS,
        CORES,
        GPUS,
        GPU_HOURS
    }

    public long limit(Measure measure) {
        return switch (measure) {
            case JOBS -> jobs;
            case CORES -> cores;
            case GPUS -> gpus;
            case GPU_HOURS -> gpuHours;
        };
    }

    public boolean limitsAnything() {
        return Arrays.stream(Measure.values()).anyMatch(measure -> limit(measure) != NONE);
    }

    /** Such as "each user, all projects, queue long: 4 gpus". */
    public String text() {
        return scope("user", user) + ", " + scope("project", project) + ", " + scope("queue", queue) + ": "
                + Arrays.stream(Measure.values())
                        .filter(measure -> limit(measure) != NONE)
                        .map(measure -> limit(measure) + " "
                                + measure.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .collect(Collectors.joining(", "));
    }

    private static String scope(String kind, String selector) {
        return selector.equals(ALL)
                ? "all " + kind + "s"
                : selector.equals(EACH) ? "each " + kind : kind + " " + selector;
    }

    /** The limit that is in force among all the quotas that cover a job: none, if a name overrides it. */
    public long limitAmong(List<Quota> covering, Measure measure) {
        boolean overridden = covering.stream().anyMatch(other -> other.overrides(this) && other.limit(measure) != NONE);
        return overridden ? NONE : limit(measure);
    }

    public boolean covers(String jobUser, String jobProject, String jobQueue, boolean bestEffort) {
        return selects(user, jobUser)
                && selects(project, jobProject)
                && (bestEffort ? queue.equals(jobQueue) : selects(queue, jobQueue));
    }

    private static boolean selects(String selector, String name) {
        return selector.equals(ALL) || selector.equals(EACH) || selector.equals(name);
    }

    /** Whether this is the other quota, but with a name in the place of some {@code EACH}. */
    public boolean overrides(Quota other) {
        return narrows(user, other.user)
                && narrows(project, other.project)
                && narrows(queue, other.queue)
                && !(user.equals(other.user) && project.equals(other.project) && queue.equals(other.queue));
    }

    private static boolean narrows(String selector, String other) {
        return selector.equals(other) || (other.equals(EACH) && !selector.equals(ALL));
    }
}
