package dev.oarlock.cli.status;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Futures;
import dev.oarlock.wire.relay.Session;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Shows a job's output as it grows. The relay reads the files, with the caller's rights, so no byte crosses the server. */
public final class OutputFollower {
    private static final Duration PERIOD = Duration.ofMillis(250);
    /** A network file system may take a while to show a file that another host made. */
    private static final long SECONDS_TO_APPEAR = 5;

    private final SchedulerService service;
    private final Session session;
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    public OutputFollower(SchedulerService service, Session session) {
        this.service = service;
        this.session = session;
        session.releaseOptions();
    }

    /** Ends with the job's exit status. Leaving early does nothing to the job. */
    public CompletableFuture<Integer> follow(long id) {
        JobView job = service.jobs().require(id);
        if (!job.user().equals(session.user())) {
            throw Refusal.forbidden("job " + id + " is " + job.user() + "'s; only its owner can follow it");
        }
        if (!job.runsCommand()) {
            throw Refusal.wrongState("job " + id + " writes no output files; oarsub -C enters it");
        }
        CompletableFuture<JobView> started =
                service.waiters().until(id, state -> state == JobState.RUNNING || state == JobState.SUSPENDED);
        session.onClose(() -> {
            started.cancel(false);
            status.cancel(false);
        });
        session.flush();
        var unused = started.thenRun(() -> round(id));
        return status;
    }

    /** The state is read before the files, so the last round has all that the job wrote. */
    private void round(long id) {
        var unused = CompletableFuture.supplyAsync(() -> service.jobs().require(id), session.workers())
                .thenCompose(job -> show(job).thenApply(shown -> job))
                .whenComplete((job, failure) -> {
                    if (failure != null) {
                        status.completeExceptionally(failure);
                    } else if (job.state().isEnded()) {
                        end(job);
                    } else if (!status.isDone()) {
                        var unusedTimer = Background.after(PERIOD, () -> round(id));
                    }
                });
    }

    private CompletableFuture<Void> show(JobView job) {
        if (job.commandStartTime() == null) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> stdout = show(job, job.stdout(), false);
        return job.stderr().equals(job.stdout()) ? stdout : stdout.thenCompose(shown -> show(job, job.stderr(), true));
    }

    private CompletableFuture<Void> show(JobView job, String name, boolean stderr) {
        String path = name.startsWith("/") ? name : job.directory() + "/" + name;
        return session.showGrowth(path, stderr).exceptionally(failure -> {
            boolean overdue = job.state().isEnded()
                    || service.now() > Objects.requireNonNull(job.startTime()) + SECONDS_TO_APPEAR;
            if (overdue && missed.add(path)) {
                session.notice(Futures.cause(failure).getMessage() + "; this host may not share the job's directory");
                session.flush();
            }
            return null;
        });
    }

    private void end(JobView job) {
        JobView.JobEnd ending = job.outcome().orElseThrow();
        if (!ending.exited()) {
            session.notice("job " + job.id() + ": " + ending.summary());
        }
        status.complete(ending.exitStatus());
    }
}
