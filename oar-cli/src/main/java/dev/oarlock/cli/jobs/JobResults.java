package dev.oarlock.cli.jobs;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.JobControl.Result;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Prints the result for each job of a command that acts on several, such as oardel. */
public final class JobResults {
    private JobResults() {}

    /** Lines go to stdout, and the cause of each refusal to stderr. The status is that of the last refusal. */
    public static CompletableFuture<Integer> report(
            Session session,
            CompletableFuture<List<Result>> results,
            Function<Result, String> line,
            ToIntFunction<Refusal> statusOf) {
        return results.thenApplyAsync(
                all -> {
                    int status = 0;
                    for (Result result : all) {
                        session.print(line.apply(result));
                        if (result.refusal().isPresent()) {
                            session.notice(result.refusal().get().getMessage());
                            status = statusOf.applyAsInt(result.refusal().get());
                        }
                    }
                    if (all.isEmpty()) {
                        session.notice("that selects no job to act on");
                    }
                    return status;
                },
                session.workers());
    }

    /** For commands that print {@code [ID] sentence} for each job that they changed. */
    public static CompletableFuture<Integer> report(
            Session session, CompletableFuture<List<Result>> results, String sentence) {
        return report(
                session,
                results,
                result -> result.refusal().isPresent() ? "" : "[" + result.job() + "] " + sentence + "\n",
                refusal -> 1);
    }
}
