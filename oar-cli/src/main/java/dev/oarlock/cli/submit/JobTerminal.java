package dev.oarlock.cli.submit;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Session;
import dev.oarlock.wire.shell.Oarconnect;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The server's part of {@code oarsub -I}, {@code oarsub -C} and {@code salloc}: it waits for the job to run, and then hands the terminal over. */
public final class JobTerminal {
    private final SchedulerService service;
    private final Session session;
    private volatile int signal;

    public JobTerminal(SchedulerService service, Session session) {
        this.service = service;
        this.session = session;
        session.releaseOptions();
    }

    CompletableFuture<Integer> main(long id) {
        if (session.invocation().note().isEmpty()) {
            session.printError("Interactive mode: waiting...\n");
        }
        return attend(id, OarsubStatus.INTERACTIVE, job -> {
            session.printError("Starting...\n");
            return session.handOver(Oarconnect.words(
                    id,
                    job.command(
                            service.caller(session.user(), session.invocation().zone())),
                    true));
        });
    }

    /** Waits for an interactive job to run. A signal deletes it. If the relay just vanishes, the node ends the job when nobody comes. */
    public CompletableFuture<Integer> attend(
            long id, int statusIfItEnds, Function<JobView, CompletableFuture<Integer>> enter) {
        session.onSignal(number -> {
            signal = number;
            var unused = service.control()
                    .delete(service.caller(session.user(), session.invocation().zone()), List.of(id));
        });
        session.flush();
        return whenRunning(id).thenCompose(job -> {
            if (signal != 0) {
                session.notice("job " + id + " is deleted");
                return service.waiters()
                        .until(id, state -> state == JobState.FINISHING)
                        .thenApply(deleted -> 128 + signal);
            }
            job.outcome().ifPresent(end -> {
                throw new Failure(statusIfItEnds, "job " + id + ": " + end.summary());
            });
            return enter.apply(job);
        });
    }

    /** The command is empty for a shell. */
    CompletableFuture<Integer> visit(long id, String command) {
        JobView job = service.jobs().require(id);
        if (!job.user().equals(session.user())) {
            throw Refusal.forbidden("job " + id + " is " + job.user() + "'s; only its owner can enter it");
        }
        if (job.types().noop()) {
            throw new Failure(OarsubStatus.NOOP, "job " + id + " is a noop job, which has no shell");
        }
        boolean launching = job.state() == JobState.TO_LAUNCH || job.state() == JobState.LAUNCHING;
        return (launching ? whenRunning(id) : CompletableFuture.completedFuture(job)).thenCompose(now -> {
            if (now.state() != JobState.RUNNING) {
                throw Refusal.wrongState(
                        "job " + id + " is " + now.state().text() + "; only a running job can be entered");
            }
            return session.handOver(Oarconnect.words(id, command, false));
        });
    }

    /** Or has ended. A launch that fails sends the job back to the queue, and the wait goes on. */
    private CompletableFuture<JobView> whenRunning(long id) {
        CompletableFuture<JobView> running = service.waiters().until(id, state -> state == JobState.RUNNING);
        session.onClose(() -> running.cancel(false));
        return running;
    }
}
