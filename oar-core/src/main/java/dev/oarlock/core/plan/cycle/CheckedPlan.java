package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.plan.check.Checker;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.context.PlanMode;
import dev.oarlock.core.plan.limits.Demotions;
import dev.oarlock.core.plan.promise.Reservations;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One attempt at a plan, with the {@link Checker}'s verdict on each of its starts. */
public final class CheckedPlan<M extends PlanMode> {
    private final M mode;
    private final PlanContext context;
    private final Reservations reservations;
    private final List<Start> admitted = new ArrayList<>();
    private final Map<Long, String> refusals;
    private @Nullable Checker checker;
    private int checked;

    /** A start that the checker refused. */
    record RefusedStart(Job job, String fault) {
        String text() {
            return "proposed job " + job.id() + ", but " + fault;
        }
    }

    /** Enters the reservations. One whose start is refused keeps its resources, like any other that cannot start yet. */
    CheckedPlan(M mode, PlanContext context, Map<Long, String> earlierRefusals) {
        this.mode = mode;
        this.context = context;
        refusals = new HashMap<>(earlierRefusals);
        reservations = Reservations.enter(context);
        check();
    }

    public M mode() {
        return mode;
    }

    public PlanContext context() {
        return context;
    }

    public Reservations reservations() {
        return reservations;
    }

    public List<Start> starts() {
        return admitted;
    }

    /** Why the checker refused a start, by the id of its job. */
    public Map<Long, String> refusals() {
        return refusals;
    }

    /** Checks the starts since the last call, and returns those that are refused. */
    List<RefusedStart> check() {
        List<RefusedStart> refused = new ArrayList<>(0);
        while (checked < context.starts().size()) {
            Start start = context.starts().get(checked++);
            if (checker == null) {
                checker = new Checker(context.snapshot(), context.now(), context.shapes(), reservations.kept());
            }
            String fault = checker.admit(start);
            if (fault == null) {
                admitted.add(start);
            } else {
                refusals.put(start.job().id(), fault);
                refused.add(new RefusedStart(start.job(), fault));
            }
        }
        return refused;
    }

    Cycle cycle(List<Cycle.Fallback> fallbacks) {
        List<Cycle.Wait> waits = List.copyOf(context.waits().values());
        long next = Math.min(
                nextInstant(context.snapshot(), context.now(), admitted),
                context.limits().nextRefill());
        for (Cycle.Wait wait : waits) {
            next = Math.min(next, wait.until());
        }
        return new Cycle(admitted, preemptions(), reservations.moved(), fallbacks, waits, next);
    }

    /** Those that make room for jobs, and those on nodes whose maintenance has begun. */
    private List<Cycle.Preemption> preemptions() {
        PlanningSpace space = context.spaces().cluster();
        for (Maintenance window : context.snapshot().site().maintenance()) {
            if (space.lends() && window.start() <= context.now() && context.now() < window.end()) {
                Cluster cluster = context.snapshot().cluster();
                BitSet hosts = new BitSet();
                cluster.nodes().stream()
                        .filter(node -> window.covers(node.id()))
                        .forEach(node -> cluster.hostOf(node.id()).ifPresent(host -> hosts.set(host.index())));
                space.preemptor()
                        .evictFrom(hosts)
                        .forEach(job -> context.preemptions().add(new Cycle.Preemption(job, OptionalLong.empty())));
            }
        }
        return context.preemptions();
    }

    private static long nextInstant(Snapshot snapshot, long now, List<Start> starts) {
        long next = snapshot.backlog().nextEarliestStart(now);
        for (Reservation reservation : snapshot.reservations().values()) {
            next = Math.min(next, firstAfter(now, reservation.start(), reservation.end()));
        }
        for (Maintenance window : snapshot.site().maintenance()) {
            next = Math.min(next, firstAfter(now, window.start(), window.end()));
        }
        for (Start start : starts) {
            // A start may have used up a budget, whose other jobs can then borrow.
            next = start.job().sharing().offers() || Demotions.canHappen(snapshot) ? now + 1 : next;
        }

        return next;
    }

    private static long firstAfter(long now, long start, long end) {
        return start > now ? start : end > now ? end : Cycle.NEVER;
    }
}
