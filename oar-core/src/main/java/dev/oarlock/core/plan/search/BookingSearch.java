package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.plan.limits.OwnNodes;
import dev.oarlock.core.plan.limits.QuotaLimits;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.HostFilters;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Job;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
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
    private final Cluster cluster;
    private final long now;

    public BookingSearch(PlanningSpaces spaces, QuotaLimits limits, long now) {
        this.spaces = spaces;
        this.limits = limits;
        this.cluster = spaces.cluster().timeline().cluster();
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
                reason = limiting(job, shapes.get(at), walltime(job, at));
                if (reason == null) {
                    break;
                }
            }
        }
        return reason;
    }

    private @Nullable Reason limiting(Job job, Shape shape, long walltime) {
        if (OwnNodes.shape(cluster, job, shape) != null) {
            return limits.blocking(job, Claim.onOwnNodes(shape.size()), walltime);
        }
        Reason reason = limits.blocking(job, Claim.anywhere(shape.size()), walltime);
        Map<String, Reason> full = reason == null ? limits.fullModels(job, shape.size(), walltime) : Map.of();
        return full.isEmpty() || without(full.keySet(), shape).isPossible()
                ? reason
                : full.values().iterator().next();
    }

    private static Shape without(Set<String> models, Shape shape) {
        return shape.where(
                Filter.allOf(models.stream().map(HostFilters::withoutModel).toList()));
    }

    /** Where a job is tried, in order: on its project's nodes, on GPUs whose quota has room, and anywhere. */
    public List<Shape> choices(Job job, Shape shape, long walltime) {
        Shape own = OwnNodes.shape(cluster, job, shape);
        Set<String> full = limits.fullModels(job, shape.size(), walltime).keySet();
        Shape spared = full.isEmpty() || !shape.isOfFixedSize() ? null : without(full, shape);
        return own == null && spared == null
                ? List.of(shape)
                : Stream.of(own, spared, shape)
                        .filter(Objects::nonNull)
                        .filter(Shape::isPossible)
                        .toList();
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
            Booking booking = null;
            for (Shape shape : choices(job, shapes.get(at), walltime(job, at))) {
                booking = booking != null ? booking : nowWithinLimits(job, at, shape, preference);
            }
            best = booking != null && (booking.beats(best) || isOnlyOwn(booking, best)) && !isOnlyOwn(best, booking)
                    ? booking
                    : best;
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

    private boolean isOnlyOwn(@Nullable Booking one, @Nullable Booking other) {
        return one != null
                && other != null
                && !cluster.owners().isEmpty()
                && one.claim().onOwnNodes()
                && !other.claim().onOwnNodes();
    }

    private @Nullable Booking nowWithinLimits(Job job, int alternative, Shape shape, Preference preference) {
        Booking booking = now(job, alternative, shape, preference);
        if (booking == null || isWithinLimits(booking)) {
            return booking;
        }
        Function<Shape, @Nullable Booking> smallest = other -> now(job, alternative, other, SMALLEST);
        booking = smallest.apply(shape);
        return booking == null ? null : withinLimits(booking, shape, smallest);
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
        return !limits.appliesTo(job) || limits.blocking(job, booking.claim(), booking.start(), booking.end()) == null;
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
        Shape own = OwnNodes.shape(cluster, job, shape);
        for (Shape choice : choices(job, shape, walltime(job, alternative))) {
            Claim least = choice.equals(own) ? Claim.onOwnNodes(choice.size()) : Claim.anywhere(choice.size());
            for (PlanningSpace space : spaces.of(job)) {
                Booking booking = earliest(job, alternative, choice, least, from, space);
                best = booking != null && booking.beats(best) ? booking : best;
            }
        }
        return best;
    }

    /** The limits and the timeline take turns at naming a later time, until they agree. */
    private @Nullable Booking earliest(
            Job job, int alternative, Shape shape, Claim atLeast, long from, PlanningSpace space) {
        long walltime = walltime(job, alternative);
        long latest = Math.min(job.deadline(), space.until()) - walltime;
        long start = Math.max(Math.max(from, now + 1), space.from());
        boolean limited = limits.appliesTo(job);
        Claim size = atLeast;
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
            size = (least == null ? booking : least).claim();
        }
        return null;
    }
}
