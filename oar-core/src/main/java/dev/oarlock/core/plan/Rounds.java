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
 * Gives each queue's policy its turns in a round, and has its starts checked. If a policy fails, the round is thrown
 * away, since the policy may still be writing to it, and is made again with {@code easy} in its place.
 */
final class Rounds {
    private static final int LONGEST_CAUSE = 300;

    private final Policies policies;
    private final PolicyRunner runner;

    record Result(Round round, Reservations reservations, List<Start> starts, List<Cycle.Fallback> fallbacks) {}

    Rounds(Policies policies, PolicyRunner runner) {
        this.policies = policies;
        this.runner = runner;
    }

    Result run(Snapshot snapshot, long now, Shapes shapes, Supplier<@Nullable Ledger> ledgers) {
        List<Cycle.Fallback> fallbacks = new ArrayList<>(0);
        while (true) {
            Attempt attempt = new Attempt(new Round(snapshot, now, shapes, ledgers.get()), fallbacks);
            Cycle.Fallback failure = attempt.run();
            if (failure == null) {
                return new Result(attempt.round, attempt.reservations, attempt.checked, fallbacks);
            }
            fallbacks.add(failure);
        }
    }

    private final class Attempt {
        final Round round;
        final Reservations reservations;
        final List<Start> checked = new ArrayList<>();
        private final List<Cycle.Fallback> fallbacks;
        private @Nullable Checker checker;
        private int seen;

        Attempt(Round round, List<Cycle.Fallback> fallbacks) {
            this.round = round;
            this.fallbacks = fallbacks;
            reservations = Reservations.enter(round);
        }

        Cycle.@Nullable Fallback run() {
            check();
            Snapshot snapshot = round.snapshot();
            boolean full = round.spaces().cluster().timeline().mostCores() == 0
                    && !snapshot.backlog().hasOverlapping();
            if (full && round.ledger() == null) {
                return null;
            }
            List<Turn> turns = Turn.of(snapshot, round.now(), round.shapes());
            Hope hope = new Hope(round, turns);
            for (int at = 0; at < turns.size(); at++) {
                int current = at;
                Turn turn = turns.get(at);
                if (round.ledger() == null && !hope.remains(at)) {
                    continue;
                }
                Queue queue = turn.queue();
                if (hasFailed(queue)) {
                    new QueuePass(round, turn, () -> hope.remains(current), Placement.FIRST)
                            .schedule(Order.ARRIVAL, Backfilling.EASY);
                    check();
                    continue;
                }
                String cause = take(turn, () -> hope.remains(current));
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

        /** Returns why the turn failed, or null. */
        private @Nullable String take(Turn turn, BooleanSupplier hope) {
            Queue queue = turn.queue();
            AtomicReference<@Nullable QueuePass> opened = new AtomicReference<>();
            String cause = null;
            try {
                Policy policy = policies.policy(queue.policy());
                runner.run(queue.policy(), () -> {
                    String placement = queue.placement().isEmpty() ? policy.placement() : queue.placement();
                    QueuePass pass = new QueuePass(round, turn, hope, policies.placement(placement));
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
            for (; seen < round.starts().size(); seen++) {
                Start start = round.starts().get(seen);
                if (checker == null) {
                    checker = new Checker(round.snapshot(), round.now(), round.shapes(), reservations.kept());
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
