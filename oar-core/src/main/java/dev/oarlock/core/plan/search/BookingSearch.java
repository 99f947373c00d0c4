package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.limits.QuotaLimits;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.workload.Job;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds a job's best booking among its alternatives and the spaces open to it, within its limits and its deadline. */
public final class BookingSearch {
    private static final int MOST_ROUNDS_WITH_LIMITS = 1000;

    /** For a job that a large host would put over its quota. */
    private static final Preference SMALLEST = new Preference() {
        @Override
        public double score(Host host, long[] free, Supplier<long[]> taken) {
            long[] amounts = taken.get();
            return (double) (host.coresIn(amounts) + host.gpuIn(amounts));
        }

        @Override
        public int sample() {
            return Integer.MAX_VALUE;
        }
    };

    private final PlanningSpaces spaces;
    private final QuotaLimits limits;
    private final long now;

    public BookingSearch(PlanningSpaces spaces, QuotaLimits limits, long now) {
        this.spaces = spaces;
        this.limits = limits;
        this.now = now;
    }

    /** The limit that keeps every alternative from starting beside the jobs that run, or null. */
    public @Nullable Reason limiting(Job job, List<Shape> shapes) {
        if (!limits.appliesTo(job)) {
            return null;
        }
        Reason reason = null;
        for (int at = 0; at < shapes.size(); at++) {
            if (shapes.get(at).isPossible()) {
                reason = limits.blocking(job, shapes.get(at).size(), walltime(job, at));
                if (reason == null) {
                    break;
                }
            }
        }
        return reason;
    }

    private static long walltime(Job job, int alternative) {
        return job.alternatives().get(alternative).walltime();
    }

    /** Any booking that starts now. It is null whenever {@link #bestNow} is. */
    public @Nullable Booking anyNow(Job job, List<Shape> shapes) {
        if (limiting(job, shapes) != null) {
            return null;
        }
        for (int at = 0; at < shapes.size(); at++) {
            Booking booking = now(job, at, shapes.get(at), Preference.ANY);
            if (booking != null) {
                return booking;
            }
        }
        return null;
    }

    /** Null if no alternative fits now, or if one that starts later would end sooner. */
    public @Nullable Booking bestNow(Job job, List<Shape> shapes, Preference preference) {
        Booking best = null;
        BitSet blocked = new BitSet(0);
        for (int at = 0; at < shapes.size(); at++) {
            Booking booking = now(job, at, shapes.get(at), preference);
            if (booking != null && !isWithinLimits(booking)) {
                int alternative = at;
                Function<Shape, @Nullable Booking> smallest = shape -> now(job, alternative, shape, SMALLEST);
                booking = smallest.apply(shapes.get(at));
                booking = booking == null ? null : withinLimits(booking, shapes.get(at), smallest);
            }
            best = booking != null && booking.beats(best) ? booking : best;
            blocked.set(at, booking == null && shapes.size() > 1);
        }
        for (int at = blocked.nextSetBit(0);
                at >= 0 && best != null && !job.bestEffort();
                at = blocked.nextSetBit(at + 1)) {
            Booking later = now + walltime(job, at) < best.end() ? earliest(job, at, shapes.get(at), now) : null;
            best = later != null && later.beats(best) ? null : best;
        }
        return best;
    }

    private @Nullable Booking now(Job job, int alternative, Shape shape, Preference preference) {
        long walltime = walltime(job, alternative);
        if (now + walltime > job.deadline()) {
            return null;
        }
        List<PlanningSpace> open = spaces.of(job);
        for (int at = 0; at < open.size(); at++) {
            Fit fit = open.get(at).now(job, shape, walltime, preference);
            if (fit != null) {
                return new Booking(job, alternative, now, now + walltime, fit, open.get(at));
            }
        }
        return null;
    }

    public boolean isWithinLimits(Booking booking) {
        Job job = booking.job();
        return !limits.appliesTo(job)
                || limits.blocking(job, booking.fit().amounts(), booking.start(), booking.end()) == null;
    }

    /**
     * The booking itself if it is within its job's limits. If not, an elastic shape takes as much as they leave, and
     * any other gets null.
     *
     * @param place books another shape at the same time
     */
    public @Nullable Booking withinLimits(Booking booking, Shape shape, Function<Shape, @Nullable Booking> place) {
        if (isWithinLimits(booking)) {
            return booking;
        }
        LongPredicate allowed = count -> {
            Booking smaller = place.apply(shape.fixedAt(count));
            return smaller != null && isWithinLimits(smaller);
        };
        if (!shape.isElastic() || !allowed.test(1)) {
            return null;
        }
        Amounts most = booking.fit().amounts();
        long units = Math.max(most.cores(), most.gpuThousandths() / Pool.WHOLE_GPU);
        return place.apply(shape.fixedAt(Bisection.largest(1, units, allowed)));
    }

    /** Another shape at the time of a booking that lies after the present. */
    private static @Nullable Booking instead(Booking booking, Shape shape) {
        PlanningSpace space = booking.space();
        Fit fit = space.finder(booking.job()).at(space.within(shape), booking.start(), booking.end() - booking.start());
        return fit == null ? null : booking.on(fit);
    }

    /** The booking that ends first, of those that start after the present and not before a time. */
    public @Nullable Booking earliest(Job job, List<Shape> shapes, long from) {
        Booking best = null;
        for (int at = 0; at < shapes.size(); at++) {
            Booking booking = earliest(job, at, shapes.get(at), from);
            best = booking != null && booking.beats(best) ? booking : best;
        }
        return best;
    }

    @Nullable
    Booking earliest(Job job, int alternative, Shape shape, long from) {
        Booking best = null;
        for (PlanningSpace space : spaces.of(job)) {
            Booking booking = earliest(job, alternative, shape, from, space);
            best = booking != null && booking.beats(best) ? booking : best;
        }
        return best;
    }

    /** The limits and the timeline take turns at naming a later time, until they agree. */
    private @Nullable Booking earliest(Job job, int alternative, Shape shape, long from, PlanningSpace space) {
        long walltime = walltime(job, alternative);
        long latest = Math.min(job.deadline(), space.until()) - walltime;
        long start = Math.max(Math.max(from, now + 1), space.from());
        boolean limited = limits.appliesTo(job);
        Amounts size = shape.size();
        for (int round = 0; round < MOST_ROUNDS_WITH_LIMITS; round++) {
            start = limited ? limits.earliest(job, size, start, walltime) : start;
            FitFinder.TimedFit opening = space.finder(job).earliest(space.within(shape), walltime, start, latest);
            if (opening == null) {
                return null;
            }
            start = opening.start();
            Booking booking = new Booking(job, alternative, start, start + walltime, opening.fit(), space);
            Booking allowed = withinLimits(booking, shape, smaller -> instead(booking, smaller));
            if (allowed != null) {
                return allowed;
            }
            Booking least = shape.isElastic() ? instead(booking, shape.fixedAt(1)) : null;
            size = (least == null ? booking : least).fit().amounts();
        }
        return null;
    }
}
