package dev.oarlock.wire.shell;

import dev.oarlock.core.agent.JobVariables;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs one program as several tasks inside a job, and joins them to the caller's streams and signals. */
final class TaskGroup {
    private static final int SIGKILL = 9;
    private static final int SIGTERM = 15;
    private static final Duration SETTLING = Duration.ofMillis(500);
    /** After a signal, one task's failure must not cut short the checkpoint of another. */
    private static final Duration SAVING = Duration.ofMinutes(10);

    private static final Duration GRACE = Duration.ofSeconds(10);
    /** Each node has its own. */
    private static final Pattern NODE_VARIABLES =
            Pattern.compile("HOSTNAME|OAR_UMASK|SHELLOPTS|BASHOPTS|.*_default_hostfile|HYDRA_HOST_FILE");

    /** Where a task runs, the variables that tell it from the others, and whether it gets the caller's input. */
    record Rank(String node, Map<String, Object> variables, boolean reads) {}

    private final Session session;
    private final JobShells shells;
    private final boolean labelled;
    private final List<RemoteCommand> started = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Integer> firstFailure = new CompletableFuture<>();
    private final CompletableFuture<Void> left = new CompletableFuture<>();

    private volatile long savingUntil = System.nanoTime();

    /** The options of the session's command must not be read after this. */
    TaskGroup(Session session, JobShells shells, boolean labelled) {
        StreamBridge.refuseRetry(session);
        this.session = session;
        this.shells = shells;
        this.labelled = labelled;
        session.releaseOptions();
    }

    /** Blocks until all have ended. Returns the status of the first that failed, or 0. */
    int run(JobLocation job, List<String> words, List<Rank> ranks) {
        RemoteCommand.Task task = new RemoteCommand.Task(
                words,
                Invocation.requireUtf8(
                        "the name of the current directory",
                        session.invocation().directory()),
                session.invocation().umask());
        Map<String, String> inherited = inherited();
        session.onClose(() -> left.complete(null));
        List<RemoteCommand> readers = new ArrayList<>();
        List<CompletableFuture<Void>> ends = new ArrayList<>();
        for (int number = 0; number < ranks.size() && !firstFailure.isDone() && !left.isDone(); number++) {
            Rank rank = ranks.get(number);
            Map<String, String> variables = new TreeMap<>(inherited);
            rank.variables().forEach((name, value) -> variables.put(name, value.toString()));
            TaskOutput output =
                    new TaskOutput(session, left, labelled ? number + ": " : "", ranks.size() > 1 || labelled);
            String who = "rank " + number + " on " + rank.node();
            try {
                RemoteCommand command =
                        shells.start(job, rank.node(), RemoteCommand.CommandRequest.of(task, variables));
                started.add(command);
                if (rank.reads()) {
                    readers.add(command);
                } else {
                    command.input(new byte[0]);
                }
                ends.add(CompletableFuture.runAsync(() -> follow(command, output, who), Background::run));
            } catch (IOException e) {
                fail(StreamBridge.EXIT_TROUBLE, who + " cannot start: " + TlsConnection.describe(e));
            }
        }
        session.onSignal(number -> {
            savingUntil = System.nanoTime() + SAVING.toNanos();
            signal(number);
        });
        feed(readers);
        CompletableFuture<Void> all = CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new));
        CompletableFuture.anyOf(all, firstFailure, left).join();
        if (!all.isDone()) {
            stop(all);
        }
        return firstFailure.getNow(0);
    }

    private Map<String, String> inherited() {
        Map<String, String> variables = new TreeMap<>(session.invocation().environment());
        variables.keySet().removeIf(NODE_VARIABLES.asMatchPredicate().or(JobVariables::isReserved));
        Map<String, String> own = session.invocation().environment();
        // These two are each node's own, unless the caller has changed them inside the job.
        if (own.containsKey("OAR_JOB_GPUS")) {
            Stream.ofNullable(own.get("CUDA_VISIBLE_DEVICES"))
                    .filter(gpus -> !gpus.equals(own.get("OAR_JOB_GPUS")))
                    .forEach(gpus -> variables.put("CUDA_VISIBLE_DEVICES", gpus));
            Stream.ofNullable(own.get("TMPDIR"))
                    .filter(folder -> !folder.contains("/oar." + own.get("OAR_JOB_ID") + "."))
                    .forEach(folder -> variables.put("TMPDIR", folder));
        }
        variables.forEach((name, value) -> Invocation.requireUtf8("the variable " + name, name + value));
        variables.put("PWD", session.invocation().directory());
        // A job that a task submits is no rank of this one.
        variables.put(
                JobVariables.LIST,
                own.getOrDefault(JobVariables.LIST, "")
                        + " RANK LOCAL_RANK WORLD_SIZE LOCAL_WORLD_SIZE PET_NNODES PET_NODE_RANK PET_NPROC_PER_NODE PET_MASTER_ADDR PET_MASTER_PORT");
        return variables;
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
    }

    private synchronized void fail(int status, String why) {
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
