package dev.oarlock.server.decision;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunClock;
import java.util.Optional;

/**
 * Suspending and resuming. The walltime stands still meanwhile, so the job's end moves, but never into time that is
 * promised to others: what does not fit comes off the walltime.
 */
public final class Suspensions {
    private Suspensions() {}

    public static void suspend(Transaction tx, JobRecord job, String by) {
        Run run = job.requireRun();
        tx.sendToNodes(run, node -> new ToAgent.Suspend(run.uuid(), node));
        tx.move(
                job.withRun(run.withTiming(run.timing().withSuspendedAt(tx.now()))),
                JobState.SUSPENDED,
                "HOLD_RUNNING_JOB",
                "Suspended by " + by);
    }

    public static void resume(Transaction tx, JobRecord job, String by) {
        credit(tx, job).ifPresent(run -> {
            tx.sendToNodes(run, node -> new ToAgent.Resume(run.uuid(), node));
            tx.move(job.withRun(run), JobState.RESUMING, "RESUME_JOB", "Resumed by " + by);
        });
    }

    /** For a job that is still suspended at its planned end. */
    static void prolong(Transaction tx, JobRecord job) {
        credit(tx, job)
                .ifPresent(run -> tx.put(job.withRun(run.withTiming(run.timing().withSuspendedAt(tx.now())))));
    }

    /** The run with its suspension so far made up for. If that leaves it no time, the job is ended. */
    private static Optional<Run> credit(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        RunClock timing = run.timing().resumed(tx.now());
        DecisionContext around = tx.context();
        long latest = around.planner().latestEnd(around.snapshot(), tx.now(), job.id());
        if (Math.min(latest, timing.end()) <= tx.now()) {
            JobFinisher.stop(tx, job, Ending.Cause.WALLTIME, "Its time ran out while it was suspended");
            return Optional.empty();
        }
        if (timing.end() <= latest) {
            return Optional.of(run.withTiming(timing));
        }
        long walltime = timing.walltime() - (timing.end() - latest);
        tx.event(
                job,
                "WALLTIME_CHANGE",
                "Cut to " + Walltime.text(walltime) + ", since its resources are promised after that");
        tx.sendToNodes(run, node -> new ToAgent.SetWalltime(run.uuid(), node, walltime));
        return Optional.of(run.withTiming(timing.withWalltime(walltime)));
    }
}
