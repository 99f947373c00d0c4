package dev.oarlock.core.plan.check;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.limits.JobGates;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.timeline.Hold;
import dev.oarlock.core.timeline.Occupancy;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Sharing;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the starts of a cycle, one after another. It trusts neither the policy nor the plan: it adds up what is held
 * from the snapshot itself, at every instant at which a start could collide with something.
 */
public final class Checker {
    private final Snapshot snapshot;
    private final Cluster cluster;
    private final long now;
    private final Shapes shapes;
    private final List<Reservation> reservations;
    private final Set<Long> started = new HashSet<>();
    private final Map<HostWithin, List<PlannedHold>> claims = new HashMap<>();
    private final Map<Long, Occupancy> insides = new HashMap<>();
    private final QuotaCheck quotas;

    private record HostWithin(long parent, int host) {}

    private record PlannedHold(long start, Hold hold) {}

    public Checker(Snapshot snapshot, long now, Shapes shapes, List<Reservation> reservations) {
        this.snapshot = snapshot;
        this.now = now;
        this.shapes = shapes;
        this.reservations = reservations;
        cluster = snapshot.cluster();
        quotas = new QuotaCheck(snapshot, now);
        for (Reservation reservation : reservations) {
            claim(reservation.job(), reservation.allocation(), Math.max(now, reservation.start()), reservation.end());
        }
    }

    /** Returns what is wrong with a start, or else counts it and returns null. */
    public @Nullable String admit(Start start) {
        Job job = start.job();
        boolean reserved = !reservations.isEmpty() && snapshot.reservations().get(job.id()) != null;
        if (!hasSoundParts(cluster, start.allocation()) || started.contains(job.id())) {
            return "it starts twice, or has an unknown pool or an amount that is out of range";
        }
        Fit fit = Fit.of(cluster, start.allocation());
        String fault = reserved ? null : faultOfRequest(start, fit);
        fault = fault != null ? fault : faultOfPlace(start, fit, reserved);
        fault = fault != null || reserved ? fault : quotas.fault(start);
        if (fault == null) {
            started.add(job.id());
            quotas.count(start);
            if (!reserved) {
                claim(job, start.allocation(), now, now + start.walltime());
            }
        }
        return fault;
    }

    private void claim(Job job, Allocation allocation, long start, long end) {
        cluster.vectors(allocation)
                .forEach((host, amounts) -> claims.computeIfAbsent(
                                new HostWithin(allocation.parent(), host.index()), place -> new ArrayList<>(2))
                        .add(new PlannedHold(
                                start,
                                new Hold(job.id(), end, amounts, job.sharing().timesharing(), job.bestEffort()))));
    }

    private @Nullable String faultOfRequest(Start start, Fit fit) {
        Job job = start.job();
        Request request = job.alternatives().get(start.alternative());
        if (!job.equals(snapshot.backlog().job(job.id())) || JobGates.barred(snapshot, job) != null) {
            return "it is not waiting in an enabled queue";
        }
        if (JobGates.dependency(snapshot, job) != null) {
            return "a job that it depends on has not ended";
        }
        if (job.notBefore() > now
                || now + start.walltime() > job.deadline()
                || start.walltime() != request.walltime()) {
            return "it would run outside the time that it asked for";
        }
        Running parent = snapshot.holdings().job(start.allocation().parent());
        BitSet universe = parent == null
                ? cluster.existing()
                : Fit.of(cluster, parent.allocation()).hosts();
        return hasShape(cluster, Candidate.shapeOf(job, request, shapes), fit, universe)
                ? null
                : "it would not get what it asked for";
    }

    private @Nullable String faultOfPlace(Start start, Fit fit, boolean reserved) {
        long parentId = start.allocation().parent();
        Sharing sharing = start.job().sharing();
        Running parent = snapshot.holdings().job(parentId);
        if (parentId == Allocation.NO_PARENT ? sharing.needsContainer() : parent == null || !mayRunIn(start, parent)) {
            return "it may not run there";
        }
        Occupancy occupancy = parent == null
                ? snapshot.holdings().occupancy()
                : insides.computeIfAbsent(
                        parentId, id -> PlanningSpace.occupancyInside(snapshot, id, parent.allocation()));
        Map<Host, long[]> offered = parent == null ? Map.of() : cluster.vectors(parent.allocation());
        for (Fit.Piece piece : fit.pieces()) {
            Host host = piece.host();
            long[] capacity = parent == null ? host.capacity() : offered.get(host);
            if (capacity == null || !isAvailable(piece, start)) {
                return "it uses a node or pool that is not available";
            }
            List<PlannedHold> planned = claims.getOrDefault(new HostWithin(parentId, host.index()), List.of());
            List<Hold> running = occupancy.holds(host.index());
            if (overbooks(start, piece, capacity, running, planned, now, reserved)) {
                return "it overbooks a pool";
            }
            for (PlannedHold claim : planned) {
                boolean meets = claim.start > now && claim.start < now + start.walltime();
                if (meets
                        && !start.job().bestEffort()
                        && overbooks(start, piece, capacity, running, planned, claim.start, reserved)) {
                    return "it would break a reservation";
                }
            }
        }
        return null;
    }

    private boolean mayRunIn(Start start, Running parent) {
        Sharing own = start.job().sharing();
        Sharing offered = parent.job().sharing();
        boolean invited = own.needsContainer()
                ? own.inner() == parent.id() && offered.offers()
                : !own.allowed().isEmpty() && own.allowed().equals(offered.placeholder());
        return invited && !parent.finishing() && now + start.walltime() <= parent.end();
    }

    private boolean isAvailable(Fit.Piece piece, Start start) {
        Host host = piece.host();
        for (int slot = 0; slot < host.slots(); slot++) {
            if (piece.amounts()[slot] > 0 && host.isDrained(slot)) {
                return false;
            }
        }
        long end = now + (start.job().bestEffort() ? 1 : start.walltime());
        for (Maintenance window : snapshot.site().maintenance()) {
            if (host.isNode() && window.covers(host.node().id()) && window.start() < end && window.end() > now) {
                return false;
            }
        }
        return host.availability() == Node.Availability.UP;
    }

    /** Best-effort jobs count only at present, since they give way. A reservation has claimed its part already. */
    private boolean overbooks(
            Start start,
            Fit.Piece piece,
            long[] capacity,
            List<Hold> running,
            List<PlannedHold> planned,
            long time,
            boolean reserved) {
        Job job = start.job();
        HoldSum sum = new HoldSum(capacity.length);
        for (Hold hold : running) {
            sum.add(hold, time);
        }
        for (PlannedHold claim : planned) {
            if (claim.start <= time && !(reserved && yields(claim, job))) {
                sum.add(claim.hold, time);
            }
        }
        sum.add(
                new Hold(
                        job.id(),
                        Profile.FOREVER,
                        piece.amounts(),
                        job.sharing().timesharing(),
                        job.bestEffort()),
                time);
        long[] total = sum.total();
        for (int slot = 0; slot < total.length; slot++) {
            if (piece.amounts()[slot] > 0 && total[slot] > capacity[slot]) {
                return true;
            }
        }
        return false;
    }

    /** Between reservations that have come to overlap, the one that starts first has the right. */
    private boolean yields(PlannedHold claim, Job reserved) {
        return claim.hold.job() == reserved.id() || !started.contains(claim.hold.job());
    }

    /** Holds added up, where those that share time count for as much as the largest. */
    private final class HoldSum {
        private final long[] total;
        private final Map<String, long[]> groups = new HashMap<>();

        HoldSum(int slots) {
            total = new long[slots];
        }

        void add(Hold hold, long time) {
            if (hold.bestEffort() ? time > now : hold.endAsOf(now) <= time) {
                return;
            }
            long[] amounts = hold.amounts();
            if (hold.bestEffort() || hold.timesharing().isEmpty()) {
                for (int slot = 0; slot < total.length; slot++) {
                    total[slot] += amounts[slot];
                }
            } else {
                long[] most = groups.computeIfAbsent(hold.timesharing(), group -> new long[total.length]);
                Arrays.setAll(most, slot -> Math.max(most[slot], amounts[slot]));
            }
        }

        long[] total() {
            groups.values().forEach(most -> Arrays.setAll(total, slot -> total[slot] + most[slot]));
            return total;
        }
    }

    public static boolean hasSoundParts(Cluster cluster, Allocation allocation) {
        for (Allocation.Part part : allocation.parts()) {
            Optional<Pool> pool = cluster.pool(part.pool());
            if (pool.isEmpty()
                    || part.amount() < 1
                    || part.gpuMemoryMb() < 0
                    || part.amount() > pool.get().capacity()) {
                return false;
            }
        }
        return true;
    }

    /**
     * Whether a fit holds each group of a shape, and starts on a node. A single group of a fixed size must need all of
     * it; several must add up to their sizes.
     */
    public static boolean hasShape(Cluster cluster, Shape shape, Fit fit, BitSet universe) {
        if (fit.pieces().isEmpty() || !fit.pieces().get(0).host().isNode()) {
            return false;
        }
        Room room = fit.asRoom(universe);
        Amounts needed = Amounts.NONE;
        Shape plain = shape.withoutHoldBack();
        for (int group = 0; group < plain.parts().size(); group++) {
            Fit within = plain.fitAlone(group, cluster, room);
            if (within == null) {
                return false;
            }
            needed = within.amounts();
        }
        Amounts given = fit.amounts();
        if (shape.isElastic()) {
            return true;
        }
        return shape.parts().size() == 1
                ? given.equals(needed)
                        && fit.pieces().stream().allMatch(piece -> piece.host().isNode())
                : given.cores() >= shape.fewestCores();
    }
}
