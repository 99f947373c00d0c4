package dev.oarlock.wire.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Carries out a {@link TaskPlan}, and meanwhile keeps alive the job that was made for it. */
final class PlanRunner {
    /** The job ends with this, and takes the status that it is sent. */
    private static final String HOLDER = "exec /bin/sh -c 'read status; exit ${status:-1}'";

    private static final int HUNG_UP = 129;

    private final Session session;
    private final JobShells shells;

    /** The options of the session's command must not be read after this. */
    PlanRunner(Session session, JobShells shells) {
        StreamBridge.refuseRetry(session);
        this.session = session;
        this.shells = shells;
        session.releaseOptions();
    }

    /** Blocks until it has ended, and returns its status. */
    int run(JobLocation job, TaskPlan plan) {
        if (!plan.holdsJob()) {
            return runAndReport(job, plan);
        }
        String first = job.hosts().get(0);
        try (RemoteCommand holder = shells.start(
                job, first, new RemoteCommand.CommandRequest(HOLDER, RemoteCommand.Purpose.HOLDER, Map.of(), null))) {
            int status = runAndReport(job, plan);
            release(holder, status);
            return status;
        } catch (IOException e) {
            throw new Failure(StreamBridge.EXIT_TROUBLE, first + ": " + TlsConnection.describe(e));
        }
    }

    private void release(RemoteCommand holder, int status) {
        holder.input((status + "\n").getBytes(UTF_8));
        try {
            if (holder.follow((stderr, bytes) -> {}) != status) {
                session.notice("the job was ended first; sacct and oarstat -fj say why");
            }
        } catch (IOException e) {
            session.notice("the job's first node was lost: " + TlsConnection.describe(e));
        }
    }

    private int runAndReport(JobLocation job, TaskPlan plan) {
        int status = switch (plan.mode()) {
            case PIPES -> new TaskGroup(session, shells, plan).run(job);
            case TERMINAL -> atTerminal(job, plan);
            case LOCAL -> locally(plan);
        };
        if (!plan.report().isEmpty()) {
            session.runAside(Stream.concat(plan.report().stream(), Stream.of(Integer.toString(status)))
                    .toList());
        }
        return status;
    }

    private int atTerminal(JobLocation job, TaskPlan plan) {
        TaskPlan.Rank rank = plan.ranks().get(0);
        return new StreamBridge(session, shells)
                .run(
                        job,
                        rank.node(),
                        new TaskRequests(session.invocation(), plan).of(rank),
                        StreamBridge.InputMode.TERMINAL);
    }

    private int locally(TaskPlan plan) {
        CompletableFuture<Integer> status = session.runProgram(plan.variables(), plan.words());
        session.onClose(() -> status.complete(HUNG_UP));
        return status.join();
    }
}
