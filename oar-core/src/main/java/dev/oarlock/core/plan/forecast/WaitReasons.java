package dev.oarlock.core.plan.forecast;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.context.ForecastLog;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.context.PlanMode;
import dev.oarlock.core.plan.cycle.CheckedPlan;
import dev.oarlock.core.plan.limits.Demotions;
import dev.oarlock.core.plan.limits.JobGates;
import dev.oarlock.core.plan.promise.Reservations;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.timeline.Timeline;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Sharing;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names what keeps each job of a forecast waiting. A job that nothing bars is tried against ever more of the plan: the
 * running jobs, then maintenance, then reservations. If it passes them all, other waiting jobs are in its way.
 */
public final class WaitReasons {
    private static final Reason STARTING = new Reason(Reason.Kind.STARTING, "starting");
    private static final Reason PREEMPTING = new Reason(Reason.Kind.PREEMPTING, "best-effort jobs are making room");
    private static final Reason WAKING = new Reason(Reason.Kind.WAKING, "waiting for nodes to wake");
    private static final Reason PRIORITY = new Reason(Reason.Kind.PRIORITY, "behind other waiting jobs");
    private static final Reason RESERVED = new Reason(Reason.Kind.RESERVED, "reserved for later");
    private static final Reason RESERVATION = new Reason(Reason.Kind.RESERVATION, "would run into a reservation");
    private static final Reason MAINTENANCE = new Reason(Reason.Kind.MAINTENANCE, "would run into maintenance");
    private static final Reason LEAVING = new Reason(Reason.Kind.RESOURCES, "waiting for its nodes to be cleared");

    private final PlanContext context;
    private final ForecastLog log;
    private final long now;
    private final Map<Long, String> refusals;
    private final Set<Long> starting = new HashSet<>();
    private final Map<Long, Reservation> reservations = new HashMap<>();
    private final Snapshot afterStarts;
    private final PlanContext running;
    private final PlanContext maintained;
    private final PlanContext reserved;
    private final Map<Long, Reason> byCohort = new HashMap<>();
    private final Map<ProbeKey, Reason> byProbe = new HashMap<>();
    private final Map<List<Object>, Reason> shortages = new HashMap<>();

    private record ProbeKey(List<Shape> shapes, List<Long> walltimes, Sharing sharing, boolean bestEffort) {}

    WaitReasons(CheckedPlan<ForecastLog> result) {
        log = result.mode();
        refusals = result.refusals();
        context = result.context();
        now = context.now();
        Workload workload = new Workload(context.snapshot());
        result.reservations().moved().forEach(workload::put);
        result.reservations().kept().forEach(reservation -> reservations.put(reservation.id(), reservation));
        for (Start start : result.starts()) {
            starting.add(start.job().id());
            workload.put(start.running(now));
        }
        afterStarts = workload.snapshot();
        maintained = new PlanContext(afterStarts, now, context.shapes(), PlanMode.cycle());
        reserved = new PlanContext(afterStarts, now, context.shapes(), PlanMode.cycle());
        Reservations.enter(reserved);
        workload.setMaintenance(List.of());
        running = new PlanContext(workload.snapshot(), now, context.shapes(), PlanMode.cycle());
    }

    /** With the starts of this cycle as running jobs. */
    public Snapshot afterStarts() {
        return afterStarts;
    }

    Reason of(Job job, @Nullable Booking booking) {
        if (starting.contains(job.id())) {
            return STARTING;
        }
        String fault = refusals.get(job.id());
        if (fault != null) {
            return new Reason(Reason.Kind.REFUSED, "its start was refused: " + fault);
        }
        Cycle.Wait wait = context.waits().get(job.id());
        if (wait != null) {
            return new Reason(Reason.Kind.DATA, "waiting for " + wait.node() + ", which has its inputs");
        }
        Reservation reservation = context.snapshot().reservations().get(job.id());
        if (reservation != null) {
            return ofReservation(reservations.getOrDefault(job.id(), reservation));
        }
        if (booking != null && booking.start() == now) {
            return PREEMPTING;
        }
        Cohort cohort = context.snapshot().backlog().cohortOf(job.id());
        if (cohort == null) {
            return Reason.HELD;
        }
        Reason reason = byCohort.computeIfAbsent(
                cohort.first().id(),
                unseen -> ofWaiting(cohort.first(), new Candidate(cohort, context.shapes()).shapes()));
        if (reason.kind() != Reason.Kind.RESOURCES && reason.kind() != Reason.Kind.PRIORITY) {
            return reason;
        }
        Reason limit = log.limit(cohort);
        if (limit != null && reason.kind() == Reason.Kind.PRIORITY) {
            return limit;
        }
        if (booking == null && job.deadline() != Job.NO_DEADLINE) {
            return Reason.DEADLINE;
        }
        return booking != null && wakesNodes(booking) ? WAKING : reason;
    }

    private boolean wakesNodes(Booking booking) {
        for (Fit.Piece piece : booking.fit().pieces()) {
            if (piece.host().availability() == Node.Availability.ASLEEP
                    && booking.start() <= now + Math.max(1, piece.host().node().wakeSeconds())) {
                return true;
            }
        }
        return false;
    }

    private Reason ofReservation(Reservation reservation) {
        Reason gate = JobGates.barred(afterStarts, reservation.job());
        if (gate != null) {
            return gate;
        }
        Cluster cluster = afterStarts.cluster();
        List<Node> nodes = cluster.nodesOf(reservation.allocation());
        boolean lost = reservation.allocation().parts().stream()
                .anyMatch(part -> cluster.pool(part.pool()).map(Pool::drained).orElse(true));
        if (lost
                || nodes.stream()
                        .map(Node::availability)
                        .anyMatch(state -> state == Node.Availability.DOWN || state == Node.Availability.DEAD)) {
            return Reason.NODES_DOWN;
        }
        for (Maintenance window : afterStarts.site().maintenance()) {
            if (window.start() < reservation.end()
                    && window.end() > Math.max(now, reservation.start())
                    && nodes.stream().anyMatch(node -> window.covers(node.id()))) {
                return MAINTENANCE;
            }
        }
        if (reservation.start() > now) {
            return RESERVED;
        }
        gate = JobGates.dependency(afterStarts, reservation.job());
        boolean asleep = nodes.stream().anyMatch(node -> node.availability() == Node.Availability.ASLEEP);
        return gate != null ? gate : asleep ? WAKING : LEAVING;
    }

    private Reason ofWaiting(Job job, List<Shape> shapes) {
        Reason reason = JobGates.closed(afterStarts, now, job, shapes);
        reason = reason != null ? reason : running.search().limiting(job, shapes);
        reason = reason != null || !job.bestEffort()
                ? reason
                : running.search().limiting(Demotions.asSubmitted(job, afterStarts), shapes);
        if (reason != null) {
            return reason;
        }
        List<Long> walltimes =
                job.alternatives().stream().map(Request::walltime).toList();
        reason = byProbe.computeIfAbsent(
                new ProbeKey(shapes, walltimes, job.sharing(), job.bestEffort()), unseen -> probe(job, shapes));
        Booking trial =
                reason.kind() == Reason.Kind.PRIORITY && reserved.limits().appliesTo(job)
                        ? reserved.search().anyNow(job, shapes)
                        : null;
        Reason limit = trial == null ? null : reserved.limits().blocking(job, trial.claim(), now, trial.end());
        return limit == null ? reason : limit;
    }

    private Reason probe(Job job, List<Shape> shapes) {
        if (!fits(running, job, shapes)) {
            long container = job.sharing().inner();
            if (container != 0) {
                return ofInner(job, container);
            }
            return shortages.computeIfAbsent(
                    List.of(shapes, job.sharing(), job.bestEffort()), unseen -> shortage(job, shapes));
        }
        if (!fits(maintained, job, shapes)) {
            return MAINTENANCE;
        }
        return fits(reserved, job, shapes) ? PRIORITY : RESERVATION;
    }

    private static boolean fits(PlanContext plan, Job job, List<Shape> shapes) {
        for (PlanningSpace space : plan.spaces().of(job)) {
            for (int at = 0; at < shapes.size(); at++) {
                if (space.now(job, shapes.get(at), job.alternatives().get(at).walltime(), Preference.ANY) != null) {
                    return true;
                }
            }
        }
        return false;
    }

    private Reason ofInner(Job job, long container) {
        PlanningSpace space = running.spaces().inside(container);
        String state = space == null
                ? " is not running"
                : now + job.walltime() > space.until()
                        ? " ends before this job's walltime would"
                        : " has too little free";
        return new Reason(Reason.Kind.CONTAINER, "container " + container + state);
    }

    private Reason shortage(Job job, List<Shape> shapes) {
        List<Pool.Kind> kinds = shortKinds(
                job,
                shapes.stream()
                        .filter(shape -> shape.isInService(afterStarts.cluster()))
                        .findFirst()
                        .orElse(shapes.get(0)));
        return kinds.isEmpty()
                ? WAKING
                : new Reason(
                        Reason.Kind.RESOURCES,
                        kinds.stream().map(Pool.Kind::words).collect(Collectors.joining(" and ", "waiting for ", "")));
    }

    /**
     * The fewest kinds of resource that would have to be free for a shape to fit now. GPUs and tokens are blamed before
     * the cores and memory that are held along with them. It is empty if nodes would have to wake.
     */
    public List<Pool.Kind> shortKinds(Job job, Shape shape) {
        Set<Pool.Kind> freed = EnumSet.allOf(Pool.Kind.class);
        if (!fitsIfFreed(job, shape, freed)) {
            return List.of();
        }
        for (Pool.Kind kind : List.of(Pool.Kind.MEMORY, Pool.Kind.CORES, Pool.Kind.TOKENS, Pool.Kind.GPU)) {
            freed.remove(kind);
            if (!fitsIfFreed(job, shape, freed)) {
                freed.add(kind);
            }
        }
        boolean memoryAsked = shape.groups().stream().anyMatch(group -> group.memoryMbPerHost() > 0);
        if (freed.size() > 1 && !memoryAsked) {
            freed.remove(Pool.Kind.MEMORY);
        }
        if (freed.contains(Pool.Kind.GPU)) {
            boolean gpusAsked = shape.groups().stream()
                    .anyMatch(group -> group.level(Level.GPU).isPresent());
            freed.remove(gpusAsked || !freed.contains(Pool.Kind.CORES) ? Pool.Kind.CORES : Pool.Kind.GPU);
        }
        return Stream.of(Pool.Kind.GPU, Pool.Kind.TOKENS, Pool.Kind.CORES, Pool.Kind.MEMORY)
                .filter(freed::contains)
                .toList();
    }

    private boolean fitsIfFreed(Job job, Shape shape, Set<Pool.Kind> freed) {
        Cluster cluster = afterStarts.cluster();
        Timeline timeline = present(job);
        Room room = Room.of(cluster.up(), cluster.existing(), (host, into) -> {
            timeline.least(host.index(), now, now + 1, into);
            for (int slot = 0; slot < host.slots(); slot++) {
                if (freed.contains(host.kind(slot)) && !host.isDrained(slot)) {
                    into[slot] = host.capacity(slot);
                }
            }
        });
        return shape.withoutHoldBack().fit(cluster, room, Preference.ANY) != null
                && (!freed.isEmpty() || shape.fit(cluster, room, Preference.ANY) != null);
    }

    /** What the running jobs leave to this one. */
    public Timeline present(Job job) {
        return running.spaces().cluster().finder(job).timeline();
    }
}
