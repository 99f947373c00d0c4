package dev.oarlock.server.service;

import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Work on a long list, as decisions that follow one another, so that others' commands are served in between. */
final class Instalments {
    private Instalments() {}

    /** Answers with the results of all, in order. A refusal stops the rest. */
    static <T, R> CompletableFuture<List<R>> decide(
            Controller controller, List<T> items, int atOnce, BiFunction<Transaction, List<T>, List<R>> decision) {
        List<R> results = new ArrayList<>();
        CompletableFuture<?> done = CompletableFuture.completedFuture(true);
        for (int start = 0; start < items.size(); start += atOnce) {
            List<T> next = items.subList(start, Math.min(items.size(), start + atOnce));
            done = done.thenCompose(earlier -> controller.decide(tx -> decision.apply(tx, next)))
                    .thenAccept(results::addAll);
        }
        return done.thenApply(all -> results);
    }
}
