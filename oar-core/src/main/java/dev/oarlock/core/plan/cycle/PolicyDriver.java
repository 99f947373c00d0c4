package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.plan.check.Checker;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.context.PlanMode;
import dev.oarlock.core.plan.placement.PlacementPreference;
import dev.oarlock.core.plan.promise.Reservations;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs each queue's policy on its batches, and has its starts checked. If a policy fails, the plan is thrown
 * away, since the policy may still be writing to it, and is made again with {@code easy} in its place.
 */
public final class PolicyDriver {
    private static final int LONGEST_CAUSE = 300;

    private final Policies policies;
    private final PolicyRunner runner;
    private volatile Shapes lastShapes = new Shapes(Cluster.EMPTY);

    public record Result<M extends PlanMode>(
            M mode,
            PlanContext context,
            Reservations reservations,
            List<Start> starts,
            List<Cycle.Fallback> fallbacks) {}

    public PolicyDriver(Policies policies, PolicyRunner runner) {
        this.policies = policies;
        this.runner = runner;
    }

    public Shapes shapes(Snapshot snapshot) {
        Shapes shapes = lastShapes;
        if (!shapes.serves(snapshot.cluster())) {
            shapes = new Shapes(snapshot.cluster());
            lastShapes = shapes;
        }
        return shapes;
    }

    public Cycle cycle(Snapshot snapshot, long now) {
        if (snapshot.backlog().isEmpty()
                && snapshot.reservations().isEmpty()
                && snapshot.site().maintenance().isEmpty()) {
            return Cycle.NOTHING;
        }
        Result<PlanMode> result = run(snapshot, now, () -> PlanMode.CYCLE);
        List<Cycle.Wait> waits = List.copyOf(result.context().waits().values());
        long next = nextInstant(snapshot, now, result.starts());
        for (Cycle.Wait wait : waits) {
            next = Math.min(next, wait.until());
        }
        return new Cycle(
                result.starts(),
                preemptions(result.context()),
                result.reservations().moved(),
                result.fallbacks(),
                waits,
                next);
    }

    /** Those that make room for jobs, and those on nodes whose maintenance has begun. */
    private static List<Cycle.Preemption> preemptions(PlanContext context) {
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
                        .forEach(job -> context.preemptions().add(new Cycle.Preemption(job, 0)));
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
            next = start.job().sharing().offers() ? now + 1 : next;
        }
        return next;
    }

    private static long firstAfter(long now, long start, long end) {
        return start > now ? start : end > now ? end : Cycle.NEVER;
    }

    /** @param modes asked afresh each time that the plan is made */
    public <M extends PlanMode> Result<M> run(Snapshot snapshot, long now, Supplier<M> modes) {
        List<Cycle.Fallback> fallbacks = new ArrayList<>(0);
        while (true) {
            M mode = modes.get();
            Attempt attempt = new Attempt(new PlanContext(snapshot, now, shapes(snapshot), mode), fallbacks);
            Cycle.Fallback failure = attempt.run();
            if (failure == null) {
                return new Result<>(mode, attempt.context, attempt.reservations, attempt.checked, fallbacks);
            }
            fallbacks.add(failure);
        }
    }

    private final class Attempt {
        final PlanContext context;
        final Reservations reservations;
        final List<Start> checked = new ArrayList<>();
        private final List<Cycle.Fallback> fallbacks;
        private @Nullable Checker checker;
        private int seen;

        Attempt(PlanContext context, List<Cycle.Fallback> fallbacks) {
            this.context = context;
            this.fallbacks = fallbacks;
            reservations = Reservations.enter(context);
        }

        Cycle.@Nullable Fallback run() {
            check();
            Snapshot snapshot = context.snapshot();
            boolean full = context.spaces().cluster().timeline().mostCores() == 0
                    && !snapshot.backlog().hasOverlapping();
            if (full && context.mode().stopsEarly()) {
                return null;
            }
            List<QueueBatch> batches = QueueBatch.of(snapshot, context.now(), context.shapes());
            PlacementPreference preferences = PlacementPreference.all(context);
            CycleCutoff cutoff = new CycleCutoff(context, batches);
            for (int at = 0; at < batches.size(); at++) {
                int current = at;
                QueueBatch batch = batches.get(at);
                if (!cutoff.remains(at)) {
                    continue;
                }
                Queue queue = batch.queue();
                Function<Placement, QueuePass> passes =
                        usual -> new QueuePass(context, preferences, batch, () -> cutoff.remains(current), usual);
                if (hasFailed(queue)) {
                    passes.apply(Placement.FIRST).schedule(Order.ARRIVAL, Backfilling.EASY);
                    check();
                    continue;
                }
                String cause = runPolicy(queue, passes);
                cause = cause == null ? check() : cause;
                if (cause != null) {
                    return new Cycle.Fallback(queue.name(), queue.policy(), cause);
                }
            }
            return null;
        }

        private boolean hasFailed(Queue queue) {
            return !fallbacks.isEmpty()
                    && fallbacks.stream().anyMatch(fallback -> fallback.queue().equals(queue.name()));
        }

        /** Returns why the policy failed, or null. */
        private @Nullable String runPolicy(Queue queue, Function<Placement, QueuePass> passes) {
            AtomicReference<@Nullable QueuePass> opened = new AtomicReference<>();
            String cause = null;
            try {
                Policy policy = policies.policy(queue.policy());
                runner.run(queue.policy(), () -> {
                    String placement = queue.placement().isEmpty() ? policy.placement() : queue.placement();
                    QueuePass pass = passes.apply(policies.placement(placement));
                    opened.set(pass);
                    policy.schedule(pass);
                    pass.serveFront();
                });
            } catch (Throwable thrown) { // A plugin can throw anything, from a missing class to a stack overflow.
                cause = thrown instanceof Refusal ? String.valueOf(thrown.getMessage()) : thrown.toString();
            }
            QueuePass pass = opened.get();
            if (pass != null) {
                pass.close();
                cause = pass.offence() == null ? cause : pass.offence();
            }
            return cause == null || cause.length() <= LONGEST_CAUSE ? cause : cause.substring(0, LONGEST_CAUSE) + "...";
        }

        /** Passes on the new starts that are sound, and returns the fault of the first that is not. */
        private @Nullable String check() {
            String first = null;
            for (; seen < context.starts().size(); seen++) {
                Start start = context.starts().get(seen);
                if (checker == null) {
                    checker = new Checker(context.snapshot(), context.now(), context.shapes(), reservations.kept());
                }
                String fault = checker.admit(start);
                if (fault == null) {
                    checked.add(start);
                } else if (first == null) {
                    first = "proposed job " + start.job().id() + ", but " + fault;
                }
            }
            return first;
        }
    }
}
