package dev.oarlock.core.plan.promise;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.check.Checker;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.limits.JobGates;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts the accepted advance reservations into a plan, before anything else, and answers requests for new ones. */
public final class Reservations {
    private final PlanContext context;
    private final long now;
    private final List<Reservation> kept = new ArrayList<>();
    private final List<Reservation> moved = new ArrayList<>();

    private Reservations(PlanContext context) {
        this.context = context;
        now = context.now();
    }

    /** Starts those that are due, and places anew those whose resources have failed. */
    public static Reservations enter(PlanContext context) {
        Reservations reservations = new Reservations(context);
        if (!context.snapshot().reservations().isEmpty()) {
            List<Reservation> all = context.snapshot().reservations().values();
            // Containers first, and each before those that it holds.
            new TreeMap<>(all.stream()
                            .filter(reservation -> reservation.end() > context.now())
                            .collect(Collectors.groupingBy(
                                    reservation -> reservation.allocation().parent())))
                    .forEach(reservations::enter);
        }
        return reservations;
    }

    /** As they now stand, those that start in this cycle included. */
    public List<Reservation> kept() {
        return kept;
    }

    public List<Reservation> moved() {
        return moved;
    }

    /** Those that are sound go in first, so that none loses its place to one that has to move. */
    private void enter(long parent, List<Reservation> reservations) {
        PlanningSpace space = context.spaces().under(parent);
        if (space == null) {
            return;
        }
        List<Reservation> broken = new ArrayList<>();
        for (Reservation reservation : reservations) {
            if (isSound(reservation, space)) {
                hold(reservation, space);
            } else {
                broken.add(reservation);
            }
        }
        for (Reservation reservation : broken) {
            Fit fit = place(reservation.job(), reservation.request(), reservation.start(), space);
            Reservation placed = fit == null || outgrowsQuota(Booking.of(reservation, space), fit)
                    ? reservation
                    : new Reservation(
                            reservation.job(), reservation.start(), reservation.alternative(), fit.allocation(parent));
            if (!placed.allocation().equals(reservation.allocation())) {
                moved.add(placed);
            }
            hold(placed, space);
        }
    }

    /** Other hosts can be larger than those that it was promised, and have GPUs where those had none. */
    private boolean outgrowsQuota(Booking promised, Fit other) {
        Amounts was = promised.fit().amounts();
        boolean grows =
                other.amounts().cores() > was.cores() || other.amounts().gpuThousandths() > was.gpuThousandths();
        return grows
                && context.limits()
                                .blocking(
                                        promised.job(),
                                        Claim.of(promised.job(), other),
                                        Math.max(now + 1, promised.start()),
                                        promised.end())
                        != null;
    }

    /** The present is left out, since a job that is being cleaned up is no reason to move. */
    private boolean isSound(Reservation reservation, PlanningSpace space) {
        Booking booking = Booking.of(reservation, space);
        return booking.from(Math.max(now + 1, booking.start())).isFree()
                && Checker.hasSoundParts(context.snapshot().cluster(), reservation.allocation())
                && Checker.hasShape(
                        context.snapshot().cluster(),
                        Candidate.shapeOf(reservation.job(), reservation.request(), context.shapes()),
                        booking.fit(),
                        booking.fit().hosts());
    }

    private @Nullable Fit place(Job job, Request request, long start, PlanningSpace space) {
        long from = Math.max(now + 1, start);
        for (Shape shape :
                context.search().choices(job, Candidate.shapeOf(job, request, context.shapes()), request.walltime())) {
            Fit fit =
                    space.finder(job).toKeep(space.within(shape), from, Math.max(1, start + request.walltime() - from));
            if (fit != null) {
                return fit;
            }
        }
        return null;
    }

    private void hold(Reservation reservation, PlanningSpace space) {
        kept.add(reservation);
        Booking booking = Booking.of(reservation, space);
        if (booking.start() == now && isReady(booking, reservation)) {
            context.start(booking);
            return;
        }
        // What is left of one that could not be placed anew is kept for it, in case the rest comes back.
        context.take(booking.onUsableHosts());
    }

    private boolean isReady(Booking booking, Reservation reservation) {
        Snapshot snapshot = context.snapshot();
        Job job = booking.job();
        // It waits for a job that is leaving to come off its quota, but not for a quota that was lowered since.
        boolean quotaAboutToFree =
                !context.search().isWithinLimits(booking) && context.search().isWithinLimits(booking.from(now + 1));
        return booking.space().from() <= now
                && booking.isFree()
                && !quotaAboutToFree
                && !reservation.allocation().parts().isEmpty()
                && Checker.hasSoundParts(snapshot.cluster(), reservation.allocation())
                && JobGates.barred(snapshot, job) == null
                && JobGates.dependency(snapshot, job) == null;
    }

    public Acceptance request(Job job, long asked) {
        long start = Math.max(asked, now);
        PlanningSpace space = context.spaces().under(job.sharing().inner());
        if (space == null) {
            return new Acceptance.Refused("Its container neither runs nor is reserved.", OptionalLong.empty());
        }
        Booking best = null;
        String cause = null;
        for (int at = 0; at < job.alternatives().size(); at++) {
            Request request = job.alternatives().get(at);
            Fit fit = place(job, request, start, space);
            Booking booking = new Booking(
                    job, at, start, start + request.walltime(), fit == null ? new Fit(List.of()) : fit, space);
            Shape shape = Candidate.shapeOf(job, request, context.shapes());
            booking = fit == null ? booking : cutToLimits(booking, shape);
            String obstacle = obstacle(booking, shape);
            best = obstacle == null && booking.beats(best) ? booking : best;
            cause = cause == null ? obstacle : cause;
        }
        if (best != null) {
            return new Acceptance.Accepted(new Reservation(job, start, best.alternative(), best.allocation()));
        }
        Booking later = context.search().earliest(job, Candidate.shapesOf(job, context.shapes()), start);
        return new Acceptance.Refused(
                Objects.requireNonNull(cause), later == null ? OptionalLong.empty() : OptionalLong.of(later.start()));
    }

    /** Unchanged if nothing smaller is within them either. */
    private Booking cutToLimits(Booking booking, Shape shape) {
        Booking allowed = context.search().withinLimits(booking, shape, smaller -> {
            Request request = new Request(smaller.groups(), booking.end() - booking.start());
            Fit fit = place(booking.job(), request, booking.start(), booking.space());
            return fit == null ? null : booking.on(fit);
        });
        return allowed == null ? booking : allowed;
    }

    private @Nullable String obstacle(Booking booking, Shape shape) {
        PlanningSpace space = booking.space();
        if (booking.end() > booking.job().deadline()) {
            return "It would end after its deadline.";
        }
        if (Math.max(now + 1, booking.start()) < space.from() || booking.end() > space.until()) {
            return "It does not lie within its container's time.";
        }
        if (booking.fit().pieces().isEmpty()) {
            return shape.isInService(context.snapshot().cluster())
                    ? "Too little is free at that time, because of running jobs, other reservations or maintenance."
                    : "It needs nodes that are down.";
        }
        Reason limit = context.limits().blocking(booking.job(), booking.claim(), booking.start(), booking.end());
        return limit == null ? null : "It would go over a limit: " + limit.text() + ".";
    }
}
