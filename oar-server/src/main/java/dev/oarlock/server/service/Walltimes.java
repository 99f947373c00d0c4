package dev.oarlock.server.service;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admission.Admission;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.DecisionContext;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunClock;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** The walltime of running jobs. A change is granted at once or refused; none is left pending. */
public final class Walltimes {
    private static final Set<JobState> CHANGEABLE = EnumSet.of(JobState.LAUNCHING, JobState.RUNNING);

    private final Controller controller;
    private final JobIntake intake;

    /**
     * In seconds.
     *
     * @param granted what changes have added, or taken if it is negative
     * @param possibleIncrease empty if nothing limits it
     */
    public record Status(long walltime, long granted, OptionalLong possibleIncrease) {}

    Walltimes(Controller controller, JobIntake intake) {
        this.intake = intake;
        this.controller = controller;
    }

    public CompletableFuture<Status> status(long id) {
        return controller.decide(tx -> status(tx, running(tx.job(id))));
    }

    /**
     * Past the queue's limit or a rule's cap the refusal is FORBIDDEN, which an administrator is spared, and into promised time it is
     * CONFLICT.
     *
     * @param change from the present walltime to the new one
     */
    public CompletableFuture<Status> change(Caller caller, long id, LongUnaryOperator change) {
        return controller.decide(tx -> {
            JobRecord job = tx.job(id);
            caller.checkMayChange(job);
            Run run = running(job).requireRun();
            long walltime = change.applyAsLong(job.walltime());
            long free = freeWalltime(tx, job);
            check(tx, caller, job, walltime, free);
            String text = Walltime.text(job.walltime()) + " to " + Walltime.text(walltime);
            tx.event(job, "WALLTIME_CHANGE", caller.user() + " changed the walltime from " + text);
            JobControl.auditIfAnothers(tx, caller, job, "change walltime", text);
            tx.sendToNodes(run, node -> new ToAgent.SetWalltime(run.uuid(), node, walltime));
            return status(tx, tx.put(job.withRun(run.withTiming(run.timing().withWalltime(walltime)))), free);
        });
    }

    private void check(Transaction tx, Caller caller, JobRecord job, long walltime, long free) {
        RunClock timing = job.requireRun().timing();
        if (walltime > Walltime.LONGEST) {
            throw Refusal.forbidden("a walltime is 100 years at most");
        }
        if (walltime <= timing.used(tx.now())) {
            throw Refusal.forbidden(
                    "job " + job.id() + " has run for " + Walltime.text(Math.max(0, timing.used(tx.now())))
                            + ", so its walltime must be longer than that; oardel ends it now");
        }
        if (walltime > job.walltime() && walltime > allowedWalltime(tx, job) && !caller.administrator()) {
            throw Refusal.forbidden("the queue " + job.demand().queue() + " allows a walltime of "
                    + Walltime.text(allowedWalltime(tx, job)) + " at most");
        }
        if (walltime > job.walltime() && !caller.administrator()) {
            cap(tx, job, walltime).ifPresent(cap -> {
                throw Refusal.forbidden("admission rule " + cap.rule() + " allows this job a walltime of "
                        + Walltime.text(cap.walltime()) + " at most");
            });
        }
        if (walltime > free) {
            throw Refusal.conflict(
                    "job " + job.id() + " can have a walltime of " + Walltime.text(free)
                            + " at most, before a reservation, maintenance, a quota, a budget, its deadline or the end of its container");
        }
        long end = timing.withWalltime(walltime).end();
        for (JobRecord inner : tx.jobs().following(job.id())) {
            Run run = inner.run();
            if (run != null
                    && Objects.equals(run.parent(), job.id())
                    && run.timing().end() > end
                    && walltime < job.walltime()) {
                throw Refusal.conflict("job " + inner.id() + " runs inside it until later than that; delete it first");
            }
        }
    }

    private static JobRecord running(JobRecord job) {
        if (!CHANGEABLE.contains(job.state())) {
            throw JobControl.wrongState(
                    job,
                    switch (job.state()) {
                        case WAITING, HOLD ->
                            "until it starts, change its walltime with \"oaralter " + job.id() + " -l walltime=TIME\"";
                        case SUSPENDED, RESUMING -> "its walltime can be changed once it runs again";
                        case TO_ACK_RESERVATION, TO_LAUNCH, LAUNCHING, RUNNING -> "try again once it runs";
                        case FINISHING, TO_ERROR, TERMINATED, ERROR -> "it is too late to change its walltime";
                    });
        }
        return job;
    }

    private Status status(Transaction tx, JobRecord job) {
        return status(tx, job, freeWalltime(tx, job));
    }

    private Status status(Transaction tx, JobRecord job, long free) {
        long asked =
                job.demand().alternatives().get(job.requireRun().alternative()).walltime();
        long longest = Math.min(
                Math.min(free, allowedWalltime(tx, job)),
                cap(tx, job, Walltime.LONGEST).map(Admission.Cap::walltime).orElse(Long.MAX_VALUE));
        return new Status(
                job.walltime(),
                job.walltime() - asked,
                longest == Long.MAX_VALUE
                        ? OptionalLong.empty()
                        : OptionalLong.of(Math.max(0, longest - job.walltime())));
    }

    private static long freeWalltime(Transaction tx, JobRecord job) {
        DecisionContext around = tx.context();
        long latest = around.planner().latestEnd(around.snapshot(), tx.now(), job.id());
        return latest == Long.MAX_VALUE
                ? latest
                : job.walltime() + latest - job.requireRun().timing().end();
    }

    private static long allowedWalltime(Transaction tx, JobRecord job) {
        return tx.state().rules().queues().stream()
                .filter(queue -> queue.name().equals(job.demand().queue()))
                .flatMap(queue -> Stream.ofNullable(queue.maxWalltime()))
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }

    private Optional<Admission.Cap> cap(Transaction tx, JobRecord job, long walltime) {
        return intake.cap(
                job, walltime, new CommittedState(tx.state(), tx.context().snapshot()));
    }
}
