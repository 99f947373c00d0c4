package dev.oarlock.core.workload;

import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Limits on what runs at once, for the jobs of a {@link Scope}. A job must respect every quota that covers it, except
 * where another overrides it for the limits which that one sets. Inner jobs do not count, since their container does,
 * nor do jobs on their project's own nodes.
 *
 * @param gpuHours the sum, over running jobs, of GPUs times walltime. Like the other limits, it may be {@link #NONE}
 * @param gpuModel if there is one, only such GPUs and the jobs that hold them count
 */
public record Quota(
        long id,
        String user,
        String project,
        String queue,
        long jobs,
        long cores,
        long gpus,
        long gpuHours,
        @Nullable String gpuModel) {
    public static final long NONE = -1;
    private static final long HIGHEST = 1_000_000_000;

    public enum Measure {
        JOBS,
        CORES,
        GPUS,
        GPU_HOURS
    }

    /** For GPUs of any model. */
    public Quota(long id, String user, String project, String queue, long jobs, long cores, long gpus, long gpuHours) {
        this(id, user, project, queue, jobs, cores, gpus, gpuHours, null);
    }

    /** Refuses a limit that is out of range. */
    public static Quota of(long id, Scope scope, @Nullable String gpuModel, ToLongFunction<Measure> limits) {
        if (Stream.of(Measure.values()).mapToLong(limits).anyMatch(limit -> limit < NONE || limit > HIGHEST)) {
            throw Refusal.malformed("a limit is a whole number from 0 to " + HIGHEST + ", or none");
        }
        return new Quota(
                id,
                scope.user(),
                scope.project(),
                scope.queue(),
                limits.applyAsLong(Measure.JOBS),
                limits.applyAsLong(Measure.CORES),
                limits.applyAsLong(Measure.GPUS),
                limits.applyAsLong(Measure.GPU_HOURS),
                gpuModel);
    }

    public Scope scope() {
        return new Scope(user, project, queue);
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

    /** A site has one quota for each scope and model. */
    public boolean isFor(Scope other, @Nullable String model) {
        return scope().isSameAs(other) && counts(model);
    }

    private boolean counts(@Nullable String model) {
        return Spelling.same(Absence.orEmpty(gpuModel), Absence.orEmpty(model));
    }

    /** Such as "each user, all projects, queue long: 4 gpus". */
    public String text() {
        return scope().text() + (gpuModel == null ? "" : ", GPU model " + gpuModel) + ": "
                + Arrays.stream(Measure.values())
                        .filter(measure -> limit(measure) != NONE)
                        .map(measure -> limit(measure) + " "
                                + measure.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .collect(Collectors.joining(", "));
    }

    /** The limit that is in force among all the quotas that cover a job: none, if another overrides it. */
    public long limitAmong(List<Quota> covering, Measure measure) {
        boolean overridden = covering.stream()
                .anyMatch(other -> other.limit(measure) != NONE
                        && counts(other.gpuModel)
                        && other.scope().overrides(scope()));
        return overridden ? NONE : limit(measure);
    }
}
