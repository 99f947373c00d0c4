package dev.oarlock.core.plan.limits;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.Tally;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The use of one quota or one array's cap, now and over time. Uses and limits are vectors in the order of
 * {@link Quota.Measure}, with GPUs in thousandths and time in seconds.
 */
final class QuotaCounter {
    static final long UNLIMITED = Long.MAX_VALUE / 4;

    /** The answer of {@link #exceeded} if no limit is. */
    static final int WITHIN = -1;

    private static final long[] UNITS = {1, 1, Pool.WHOLE_GPU, 3600L * Pool.WHOLE_GPU};
    private static final List<String> NAMES = List.of("running job", "core", "GPU", "GPU-hour");

    final long[] limits;
    final long[] present = new long[UNITS.length];

    /** The sum of all that runs or is planned, at whatever time. Below it, times need not be looked at. */
    final long[] ceiling = new long[UNITS.length];

    private final @Nullable Scope scope;
    final @Nullable String gpuModel;
    private final Profile planned;

    /** Takes the running jobs off the profile. It is put off until times are looked at, which is seldom. */
    private @Nullable Consumer<QuotaCounter> subtractRunning;

    /** The scope is null for an array's cap. */
    QuotaCounter(
            @Nullable Scope scope, @Nullable String gpuModel, long[] limits, Consumer<QuotaCounter> subtractRunning) {
        this.scope = scope;
        this.gpuModel = gpuModel;
        this.limits = limits;
        this.subtractRunning = subtractRunning;
        planned = new Profile(limits);
    }

    static long[] use(Amounts amounts, long walltime) {
        return new long[] {1, amounts.cores(), amounts.gpuThousandths(), amounts.gpuThousandths() * walltime};
    }

    static long[] use(Tally tally) {
        return new long[] {
            tally.jobs(), tally.amounts().cores(), tally.amounts().gpuThousandths(), tally.gpuWalltime()
        };
    }

    /** What counts here. An array's cap counts its jobs wherever they run. */
    long[] use(Claim claim, long walltime) {
        return scope == null || (gpuModel == null && !claim.onOwnNodes())
                ? use(claim.amounts(), walltime)
                : use(claim.tally(gpuModel, walltime));
    }

    static long[] limits(Quota quota, List<Quota> covering) {
        long[] limits = Stream.of(Quota.Measure.values())
                .mapToLong(measure -> quota.limitAmong(covering, measure))
                .toArray();
        Arrays.setAll(
                limits,
                at -> limits[at] == Quota.NONE || limits[at] > UNLIMITED / UNITS[at]
                        ? UNLIMITED
                        : limits[at] * UNITS[at]);
        return limits;
    }

    void count(long[] use, boolean atPresent) {
        for (int measure = 0; measure < use.length; measure++) {
            ceiling[measure] += use[measure];
            present[measure] += atPresent ? use[measure] : 0;
        }
    }

    void plan(long[] use, long start, long end) {
        planned.subtract(start, end, use);
    }

    /** The first measure that a use would take over its limit on top of a base, or {@link #WITHIN}. */
    int exceeded(long[] base, long[] use) {
        for (int measure = 0; measure < use.length; measure++) {
            if (use[measure] > 0 && base[measure] + use[measure] > limits[measure]) {
                return measure;
            }
        }
        return WITHIN;
    }

    /** The most that running and planned jobs use at any time of an interval. */
    long[] peak(long start, long end) {
        long[] peak = new long[limits.length];
        left().least(left().stepAt(start), end, peak);
        Arrays.setAll(peak, measure -> limits[measure] - peak[measure]);
        return peak;
    }

    /** The first time from which there is room for a use for so long, or {@link Profile#FOREVER}. */
    long firstRoom(long[] use, long from, long length) {
        return left().firstStretch(
                        from,
                        length,
                        left -> IntStream.range(0, use.length)
                                .allMatch(measure -> use[measure] == 0 || use[measure] <= left[measure]));
    }

    private Profile left() {
        if (subtractRunning != null) {
            subtractRunning.accept(this);
            subtractRunning = null;
        }
        return planned;
    }

    Reason reason(int measure) {
        long limit = limits[measure] / UNITS[measure];
        if (scope == null) {
            return new Reason(Reason.Kind.ARRAY_CAP, "its array may run only " + limit + " at once");
        }
        return new Reason(
                Reason.Kind.QUOTA,
                "quota of " + limit + " " + NAMES.get(measure) + (limit == 1 ? "" : "s")
                        + (gpuModel == null ? "" : " on " + gpuModel) + " for " + scope.brief());
    }
}
