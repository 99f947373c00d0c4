package dev.oarlock.core.plan;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs each queue's policy on its batches, and has its starts checked. If a policy fails, the plan is thrown
 * away, since the policy may still be writing to it, and is made again with {@code easy} in its place.
 */
final class PolicyDriver {
    private static final int LONGEST_CAUSE = 300;

    private final Policies policies;
    private final PolicyRunner runner;

    record Result(PlanContext context, Reservations reservations, List<Start> starts, List<Cycle.Fallback> fallbacks) {}

    PolicyDriver(Policies policies, PolicyRunner runner) {
        this.policies = policies;
        this.runner = runner;
    }

    Result run(Snapshot snapshot, long now, Shapes shapes, Supplier<@Nullable ForecastLog> logs) {
        List<Cycle.Fallback> fallbacks = new ArrayList<>(0);
        while (true) {
            Attempt attempt = new Attempt(new PlanContext(snapshot, now, shapes, logs.get()), fallbacks);
            Cycle.Fallback failure = attempt.run();
            if (failure == null) {
                return new Result(attempt.context, attempt.reservations, attempt.checked, fallbacks);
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
            if (full && context.log() == null) {
                return null;
            }
            List<QueueBatch> batches = QueueBatch.of(snapshot, context.now(), context.shapes());
            CycleCutoff cutoff = new CycleCutoff(context, batches);
            for (int at = 0; at < batches.size(); at++) {
                int current = at;
                QueueBatch batch = batches.get(at);
                if (context.log() == null && !cutoff.remains(at)) {
                    continue;
                }
                Queue queue = batch.queue();
                if (hasFailed(queue)) {
                    new QueuePass(context, batch, () -> cutoff.remains(current), Placement.FIRST)
                            .schedule(Order.ARRIVAL, Backfilling.EASY);
                    check();
                    continue;
                }
                String cause = take(batch, () -> cutoff.remains(current));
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
        private @Nullable String take(QueueBatch batch, BooleanSupplier cutoff) {
            Queue queue = batch.queue();
            AtomicReference<@Nullable QueuePass> opened = new AtomicReference<>();
            String cause = null;
            try {
                Policy policy = policies.policy(queue.policy());
                runner.run(queue.policy(), () -> {
                    String placement = queue.placement().isEmpty() ? policy.placement() : queue.placement();
                    QueuePass pass = new QueuePass(context, batch, cutoff, policies.placement(placement));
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
