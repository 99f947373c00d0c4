package dev.oarlock.core.plan.promise;

import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.context.PlanMode;
import dev.oarlock.core.plan.search.Bisection;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.timeline.Timeline;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.Arrays;

/** Finds the latest end that a running job may be given. Waiting jobs are not considered. */
public final class WalltimeExtension {
    private WalltimeExtension() {}

    public static long latestEnd(Snapshot snapshot, long now, Shapes shapes, Running running) {
        Job job = running.job();
        Running parent = snapshot.holdings().job(running.allocation().parent());
        long most = Math.min(job.deadline(), parent == null ? Long.MAX_VALUE : parent.end());
        if (running.finishing() || most <= running.end()) {
            return running.end();
        }
        Workload others = new Workload(snapshot);
        snapshot.holdings().inside(job.id()).forEach(child -> others.remove(child.id()));
        others.remove(job.id());
        PlanContext context = new PlanContext(others.snapshot(), now, shapes, PlanMode.cycle());
        snapshot.reservations().values().forEach(reservation -> hold(context, reservation));
        PlanningSpace space =
                parent == null ? context.spaces().cluster() : context.spaces().inside(parent.id());
        if (space == null) {
            return running.end();
        }
        Fit fit = Fit.of(snapshot.cluster(), running.allocation());
        long from = Math.max(now, running.end());
        long farthest = Math.min(most, from + Walltime.LONGEST);
        long end = Bisection.largest(
                from,
                farthest,
                later -> (job.bestEffort() || isFree(space, job, fit, from, later))
                        && context.limits().allowsLonger(job, Claim.of(job, fit), running.start(), from, later));
        return end == from ? running.end() : end == farthest ? most : end;
    }

    /** Where they are, whether or not they are sound, since the job's absence must not move or start any. */
    private static void hold(PlanContext context, Reservation reservation) {
        PlanningSpace space = context.spaces().under(reservation.allocation().parent());
        if (space != null && reservation.end() > context.now()) {
            context.take(Booking.of(reservation, space).onUsableHosts());
        }
    }

    /** A drained pool takes no new job, but is no reason to refuse one that is there. */
    private static boolean isFree(PlanningSpace space, Job job, Fit fit, long from, long end) {
        Timeline timeline = space.finder(job).timeline();
        for (Fit.Piece piece : fit.pieces()) {
            Host host = piece.host();
            long[] amounts = piece.amounts().clone();
            Arrays.setAll(amounts, slot -> host.isDrained(slot) ? 0 : amounts[slot]);
            if (space.finder(job).universe().get(host.index()) && !timeline.has(host, from, end, amounts)) {
                return false;
            }
        }
        return true;
    }
}
