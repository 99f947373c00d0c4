package dev.oarlock.wire.shell;

import dev.oarlock.wire.relay.Futures;
import dev.oarlock.wire.relay.Session;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the output of a plan's tasks goes: the caller's streams, or files that the relay writes. */
final class TaskSinks {

    private final Session session;
    private final TaskPlan plan;
    private final CompletableFuture<Void> left;
    private final AtomicBoolean complained = new AtomicBoolean();

    /** Makes the files, so that no task starts if one cannot be written. {@code left} completes when the caller has gone. */
    TaskSinks(Session session, TaskPlan plan, CompletableFuture<Void> left) {
        this.session = session;
        this.plan = plan;
        this.left = left;
        plan.ranks().stream()
                .flatMap(rank -> Stream.of(rank.stdout(), rank.stderr()))
                .filter(Objects::nonNull)
                .distinct()
                .forEach(file -> {
                    session.makeFoldersFor(file);
                    CompletableFuture.anyOf(session.writeFile(file, new byte[0], plan.appends()), left)
                            .join();
                });
    }

    TaskOutput outputOf(int number) {
        TaskPlan.Rank rank = plan.ranks().get(number);
        boolean alone = plan.ranks().size() == 1
                || (rank.stdout() != null
                        && !rank.stdout()
                                .equals(plan.ranks()
                                        .get(number == 0 ? 1 : number - 1)
                                        .stdout())
                        && rank.stderr() != null);
        return new TaskOutput(
                sink(rank.stdout(), session::write),
                sink(rank.stderr(), session::writeError),
                plan.labelled() ? number + ": " : "",
                plan.labelled() || !alone);
    }

    /** It blocks while its reader is behind. */
    private Consumer<byte[]> sink(@Nullable String file, Consumer<byte[]> stream) {
        return bytes -> {
            if (bytes.length == 0 || left.isDone()) {
                return;
            }
            if (file == null) {
                stream.accept(bytes);
            }
            try {
                CompletableFuture.anyOf(file == null ? session.drained() : session.writeFile(file, bytes, true), left)
                        .join();
            } catch (CompletionException e) {
                // As with a file of its own on a full disk, the task goes on.
                if (!complained.getAndSet(true)) {
                    session.notice(Futures.cause(e).getMessage() + ", so output is being lost");
                }
            }
        };
    }
}
