package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.context.PlanMode;
import dev.oarlock.core.plan.limits.Demotions;
import dev.oarlock.core.plan.placement.PlacementPreference;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs each queue's policy on its batches, and has its starts checked. If a policy fails, the plan is thrown
 * away, since the policy may still be writing to it, and is made again with {@code easy} in its place. If the
 * checker refuses a start even of that, the plan is made again without that job, so that it holds up no other.
 */
public final class PolicyDriver {
    private static final int LONGEST_CAUSE = 300;

    /** Bounds the cost of a cycle in which start after start is refused. Further ones are only dropped. */
    private static final int MOST_REPLANS_WITHOUT_A_JOB = 8;

    private final Policies policies;
    private final PolicyRunner runner;
    private volatile Shapes lastShapes = new Shapes(Cluster.EMPTY);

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
        Attempts attempts = new Attempts(snapshot, now);
        return attempts.run(PlanMode::cycle).cycle(List.copyOf(attempts.fallbacks.values()));
    }

    /** Makes a plan. Each attempt at it asks for a fresh mode, since a mode may record what was planned. */
    public <M extends PlanMode> CheckedPlan<M> run(Snapshot snapshot, long now, Supplier<M> modes) {
        return new Attempts(snapshot, now).run(modes);
    }

    /** What the attempts at one plan have learned: which policies fail, and which jobs must be left out. */
    private final class Attempts {
        /** By queue. */
        final Map<String, Cycle.Fallback> fallbacks = new LinkedHashMap<>();

        private final Map<Long, String> leftOut = new HashMap<>();
        private final long now;
        private Snapshot snapshot;
        private int replans;

        Attempts(Snapshot snapshot, long now) {
            this.snapshot = Demotions.applied(snapshot, now, job -> Candidate.shapesOf(job, shapes(snapshot)));
            this.now = now;
        }

        <M extends PlanMode> CheckedPlan<M> run(Supplier<M> modes) {
            while (true) {
                M mode = modes.get();
                CheckedPlan<M> plan =
                        new CheckedPlan<>(mode, new PlanContext(snapshot, now, shapes(snapshot), mode), leftOut);
                if (planQueues(plan)) {
                    return plan;
                }
            }
        }

        /** False if the plan must be made again. */
        private boolean planQueues(CheckedPlan<?> plan) {
            PlanContext context = plan.context();
            boolean full = context.spaces().cluster().timeline().mostCores() == 0
                    && !snapshot.backlog().hasOverlapping();
            if (full && context.mode().stopsEarly()) {
                return true;
            }
            List<QueueBatch> batches = QueueBatch.of(snapshot, now, context.shapes());
            PlacementPreference preferences = PlacementPreference.all(context);
            CycleCutoff cutoff = new CycleCutoff(context, batches);
            for (int at = 0; at < batches.size(); at++) {
                int current = at;
                QueueBatch batch = batches.get(at);
                Function<Placement, QueuePass> passes =
                        usual -> new QueuePass(context, preferences, batch, () -> cutoff.remains(current), usual);
                if (cutoff.remains(at) && !planBatch(plan, batch.queue(), passes)) {
                    return false;
                }
            }
            return true;
        }

        private boolean planBatch(CheckedPlan<?> plan, Queue queue, Function<Placement, QueuePass> passes) {
            Cycle.Fallback fallback = fallbacks.get(queue.name());
            if (fallback != null) {
                passes.apply(Placement.FIRST).schedule(Order.ARRIVAL, Backfilling.EASY);
                List<CheckedPlan.RefusedStart> refused = plan.check();
                if (refused.isEmpty() || replans++ >= MOST_REPLANS_WITHOUT_A_JOB) {
                    return true;
                }
                leaveOut(refused.get(0), fallback);
                return false;
            }
            String cause = runPolicy(queue, passes);
            List<CheckedPlan.RefusedStart> refused = cause == null ? plan.check() : List.of();
            cause = refused.isEmpty() ? cause : refused.get(0).text();
            if (cause != null) {
                fallbacks.put(queue.name(), new Cycle.Fallback(queue.name(), queue.policy(), cause));
            }
            return cause == null;
        }

        private void leaveOut(CheckedPlan.RefusedStart refused, Cycle.Fallback fallback) {
            String cause = fallback.cause() + "; easy then " + refused.text();
            fallbacks.put(fallback.queue(), new Cycle.Fallback(fallback.queue(), fallback.policy(), cause));
            leftOut.put(refused.job().id(), refused.fault());
            Workload workload = new Workload(snapshot);
            workload.put(refused.job().withHeld(true));
            snapshot = workload.snapshot();
        }

        /** Returns why the policy failed, or null. */
        private @Nullable String runPolicy(Queue queue, Function<Placement, QueuePass> passes) {
            AtomicReference<@Nullable QueuePass> opened = new AtomicReference<>();
            String cause = null;
            try {
                Policy policy = policies.policy(queue.policy());
                runner.run(queue.policy(), () -> {
                    String placement = queue.namedPlacement().orElseGet(policy::placement);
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
    }
}
