package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.timeline.Timeline;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Reservation;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The hosts and the interval that a plan gives, or could give, to one job. */
public record Booking(Job job, int alternative, long start, long end, Fit fit, PlanningSpace space) {
    /** What is left of a reservation from now on. */
    public static Booking of(Reservation reservation, PlanningSpace space) {
        Timeline timeline = space.timeline();
        Fit fit = Fit.of(timeline.cluster(), reservation.allocation());
        long start = Math.max(timeline.now(), reservation.start());
        return new Booking(reservation.job(), reservation.alternative(), start, reservation.end(), fit, space);
    }

    /** Without the hosts on which nothing can be planned. */
    public Booking onUsableHosts() {
        BitSet usable = space.timeline().hosts();
        return on(new Fit(fit.pieces().stream()
                .filter(piece -> usable.get(piece.host().index()))
                .toList()));
    }

    public Allocation allocation() {
        return fit.allocation(space.parent());
    }

    public Claim claim() {
        return Claim.of(job, fit);
    }

    /** Whether its resources are free, as the plan stands. A best-effort job that starts now needs only the present. */
    public boolean isFree() {
        Timeline timeline = space.finder(job).timeline();
        long until = job.bestEffort() && start == timeline.now() ? start + 1 : end;
        for (Fit.Piece piece : fit.pieces()) {
            if (!timeline.hosts().get(piece.host().index())
                    || !timeline.has(piece.host(), start, until, piece.amounts())) {
                return false;
            }
        }
        return true;
    }

    public Booking on(Fit other) {
        return new Booking(job, alternative, start, end, other, space);
    }

    public Booking from(long time) {
        return new Booking(job, alternative, time, end, fit, space);
    }

    /** Of two alternatives the one that ends first wins, then the one that starts first. */
    public boolean beats(@Nullable Booking other) {
        return other == null || end < other.end || (end == other.end && start < other.start);
    }
}
