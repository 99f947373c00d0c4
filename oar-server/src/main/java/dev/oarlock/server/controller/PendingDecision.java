package dev.oarlock.server.controller;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.decision.Decision;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.store.DatabaseHealth;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A decision that waits for its turn, and then its answer for the commit. */
final class PendingDecision<T> {
    private final Decision<T> decision;
    private final boolean awaited;
    private final CompletableFuture<T> reply = new CompletableFuture<>();
    private Runnable answer = () -> {};

    PendingDecision(Decision<T> decision, boolean awaited) {
        this.decision = decision;
        this.awaited = awaited;
    }

    static PendingDecision<Boolean> of(Consumer<Transaction> change) {
        return new PendingDecision<>(
                tx -> {
                    change.accept(tx);
                    return true;
                },
                false);
    }

    boolean isAwaited() {
        return awaited;
    }

    CompletableFuture<T> reply() {
        return reply;
    }

    /** A fault in a decision fails that one alone. Only a failure of the database gets past. Returns whether it went through. */
    boolean decide(ControllerSession session, long now) {
        try {
            T result = session.apply(decision, now);
            answer = () -> reply.complete(result);
            return true;
        } catch (ControllerSession.Lost e) {
            throw e;
        } catch (Refusal refusal) {
            answer = () -> reply.completeExceptionally(refusal);
        } catch (RuntimeException | StackOverflowError e) {
            if (e instanceof RuntimeException failure && DatabaseHealth.isFailure(failure)) {
                throw failure;
            }
            session.fault("A decision failed, and was dropped", e, now);
            answer = () -> reply.completeExceptionally(e);
        }
        return false;
    }

    void answer() {
        answer.run();
    }

    void refuse(String why) {
        reply.completeExceptionally(Refusal.unavailable(why));
    }
}
