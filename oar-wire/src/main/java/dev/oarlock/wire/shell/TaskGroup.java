package dev.oarlock.wire.shell;

import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Runs one program as several tasks inside a job, and joins them to the caller's streams and signals. */
final class TaskGroup {
    private static final int SIGKILL = 9;
    private static final int SIGTERM = 15;
    private static final Duration SETTLING = Duration.ofMillis(500);
    /** After a signal, one task's failure must not cut short the checkpoint of another. */
    private static final Duration SAVING = Duration.ofMinutes(10);

    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Session session;
    private final JobShells shells;
    private final TaskPlan plan;
    private final AtomicInteger highest = new AtomicInteger();
    private final CompletableFuture<Void> firstEnd = new CompletableFuture<>();
    private final List<RemoteCommand> started = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Integer> firstFailure = new CompletableFuture<>();
    private final CompletableFuture<Void> left = new CompletableFuture<>();

    private volatile long savingUntil = System.nanoTime();

    TaskGroup(Session session, JobShells shells, TaskPlan plan) {
        this.session = session;
        this.shells = shells;
        this.plan = plan;
    }

    /** Blocks until all have ended, and returns their status. */
    int run(JobLocation job) {
        session.onClose(() -> left.complete(null));
        TaskRequests requests = new TaskRequests(session.invocation(), plan);
        TaskSinks sinks = new TaskSinks(session, plan, left);
        CompletableFuture<?> failure = plan.supervision().stopsOnFailure() ? firstFailure : new CompletableFuture<>();
        List<RemoteCommand> readers = new ArrayList<>();
        List<CompletableFuture<Void>> ends = new ArrayList<>();
        for (int number = 0; number < plan.ranks().size() && !failure.isDone() && !left.isDone(); number++) {
            TaskPlan.Rank rank = plan.ranks().get(number);
            TaskOutput output = sinks.outputOf(number);
            String who = "rank " + number + " on " + rank.node();
            try {
                RemoteCommand command = shells.start(job, rank.node(), requests.of(rank));
                started.add(command);
                if (rank.reads()) {
                    readers.add(command);
                } else {
                    command.input(new byte[0]);
                }
                ends.add(CompletableFuture.runAsync(() -> follow(command, output, who), Background::run));
            } catch (IOException e) {
                fail(StreamBridge.EXIT_TROUBLE, who + " cannot start: " + TlsConnection.describe(e));
                // The others would wait for it for ever.
                failure = firstFailure;
            }
        }
        session.onSignal(number -> {
            savingUntil = System.nanoTime() + SAVING.toNanos();
            signal(number);
        });
        feed(readers);
        watch(CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new)), failure);
        return plan.supervision().slurmStatus() ? highest.get() : firstFailure.getNow(0);
    }

    private void watch(CompletableFuture<Void> all, CompletableFuture<?> failure) {
        CompletableFuture<Boolean> timeIsUp = after(plan.supervision().secondsInAll());
        CompletableFuture<Boolean> outlasted =
                firstEnd.thenCompose(first -> after(plan.supervision().secondsAfterFirst()));
        CompletableFuture.anyOf(all, failure, left, timeIsUp, outlasted).join();
        if (!all.isDone() && outlasted.isDone()) {
            session.notice("the other tasks have outlasted the first by more than --wait, and are killed");
            signal(SIGKILL);
        } else if (!all.isDone() && timeIsUp.isDone()) {
            session.notice("the step has reached its --time");
            highest.accumulateAndGet(128 + SIGTERM, Math::max);
        }
        timeIsUp.cancel(false);
        if (!all.isDone()) {
            stop(all);
        }
    }

    /** Never, for null. */
    private static CompletableFuture<Boolean> after(@Nullable Long seconds) {
        CompletableFuture<Boolean> time = new CompletableFuture<>();
        return seconds == null ? time : time.completeOnTimeout(true, seconds, TimeUnit.SECONDS);
    }

    private void follow(RemoteCommand command, TaskOutput output, String who) {
        try (command) {
            int status = command.follow(output);
            output.finish();
            if (status != 0) {
                fail(status, who + " exited with status " + status);
            }
        } catch (IOException e) {
            fail(StreamBridge.EXIT_TROUBLE, who + " was lost: " + TlsConnection.describe(e));
        }
        firstEnd.complete(null);
    }

    private synchronized void fail(int status, String why) {
        highest.accumulateAndGet(status, Math::max);
        if (!firstFailure.isDone()) {
            session.notice(why);
            session.flush();
            firstFailure.complete(status);
        }
    }

    /** The first wait lets a task that has only just been started reach its supervisor, and the others say why they fail too. */
    private void stop(CompletableFuture<Void> all) {
        CompletableFuture.anyOf(all, left)
                .completeOnTimeout(true, savingUntil - System.nanoTime(), TimeUnit.NANOSECONDS)
                .join();
        if (!endsWithin(all, SETTLING)) {
            signal(SIGTERM);
        }
        if (!endsWithin(all, GRACE)) {
            signal(SIGKILL);
        }
        if (!endsWithin(all, GRACE)) {
            started.forEach(RemoteCommand::close);
        }
    }

    private static boolean endsWithin(CompletableFuture<Void> all, Duration time) {
        return all.thenApply(ended -> true)
                .completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private void signal(int number) {
        started.forEach(command -> Background.run(() -> command.signal(number)));
    }

    /** Every reader gets all of the input, for as long as it takes any. */
    private void feed(List<RemoteCommand> readers) {
        if (!readers.isEmpty()) {
            var unused = session.readInput()
                    .thenAcceptAsync(
                            bytes -> feed(readers.stream()
                                    .filter(reader -> reader.input(bytes))
                                    .toList()),
                            Background::run);
        }
    }
}
