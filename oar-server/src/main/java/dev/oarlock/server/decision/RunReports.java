package dev.oarlock.server.decision;

import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies an agent's report about a run. Reports may repeat, and may skip a step. */
public final class RunReports {
    private static final long PAUSE_AFTER_FAILURE = 10;

    private RunReports() {}

    public static void take(Transaction tx, RunReport report) {
        Optional<NodeRow> node = tx.nodes().named(report.node());
        if (node.isEmpty()) {
            return;
        }
        Optional<JobRecord> job = tx.jobs().withRun(report.run());
        int place = job.map(one -> one.requireRun().places().indexOf(node.get().id()))
                .orElse(-1);
        if (place < 0 || job.orElseThrow().requireRun().progress().of(place) == RunProgress.Step.ENDED) {
            StrayRuns.take(tx, node.get(), report);
            return;
        }
        JobRecord noted = noted(tx, job.get(), place, report);
        Outcome outcome = report.outcome();
        if (outcome == null) {
            alive(tx, noted, place, report.phase());
        } else {
            tx.send(report.node(), new ToAgent.Forget(report.run(), report.node()));
            ended(tx, noted, place, outcome);
        }
    }

    /** Takes in the start and the checkpoint, which any report may be the first to tell of. */
    private static JobRecord noted(Transaction tx, JobRecord reported, int place, RunReport report) {
        JobRecord job = reported;
        Run run = job.requireRun();
        boolean started = report.startedAtMillis() > 0 || report.phase() == RunReport.Phase.RUNNING;
        if (place == 0 && started && run.timing().startedAt() == null) {
            long time = byOurClock(report.startedAtMillis(), run.timing().allocatedAt(), tx.now());
            run = run.withTiming(run.timing().withStartedAt(time)).at(0, RunProgress.Step.RUNNING);
            job = job.state() == JobState.LAUNCHING
                    ? tx.move(job.withRun(run), JobState.RUNNING, "Started on " + report.node())
                    : tx.put(job.withRun(run));
            run.places().forEach(node -> launchWorked(tx, tx.nodes().node(node)));
        }
        if (report.checkpointed() && !run.checkpointed()) {
            tx.event(job, "CHECKPOINT_SUCCESSFULL", "The checkpoint signal was sent before the walltime");
            job = tx.put(job.withRun(run.withCheckpointed(true)));
        }
        return job;
    }

    /** A node's time is what counts for a job that ended while the server was away, but its clock may be off. */
    private static long byOurClock(long millis, long earliest, long now) {
        return Math.max(earliest, Math.min(millis / 1000, now));
    }

    private static void alive(Transaction tx, JobRecord job, int place, RunReport.Phase phase) {
        Run run = job.requireRun();
        if (place > 0 && phase != RunReport.Phase.PREPARING && run.progress().of(place) == RunProgress.Step.SENT) {
            JobRecord prepared = tx.put(job.withRun(run.at(place, RunProgress.Step.PREPARED)));
            if (job.state() == JobState.TO_LAUNCH) {
                JobLauncher.advance(tx, prepared);
            }
        } else if (place == 0 && phase == RunReport.Phase.RUNNING && job.state() == JobState.RESUMING) {
            tx.move(job, JobState.RUNNING, "Running again");
        }
    }

    /** A node has nothing left of a run. */
    static void ended(Transaction tx, JobRecord job, int place, Outcome outcome) {
        Run run = job.requireRun();
        NodeRow node = tx.nodes().node(run.places().get(place));
        JobRecord clean = job.withRun(run.at(place, RunProgress.Step.ENDED)
                .withPeakMemoryMb(Math.max(run.peakMemoryMb(), outcome.peakMemoryMb())));
        if (!outcome.epilogueError().isEmpty()) {
            node = epilogueFailed(tx, job, node, outcome.epilogueError());
        }
        if (outcome.cause() == Outcome.Cause.PROLOGUE_FAILURE) {
            tx.event(job, "PROLOGUE_ERROR", outcome.message());
        }
        if (outcome.cause() == Outcome.Cause.LAUNCH_FAILURE || outcome.cause() == Outcome.Cause.PROLOGUE_FAILURE) {
            pause(tx, node, node.status().launches().failures() + 1, outcome.message());
        } else if (outcome.cause().liftsByItself()) {
            // Counting it would keep the node drained after the fault has gone.
            pause(tx, node, node.status().launches().failures(), outcome.message());
        }
        if (job.state() != JobState.FINISHING) {
            JobFinisher.stop(
                    tx,
                    clean,
                    ending(
                            job,
                            node.name(),
                            outcome,
                            byOurClock(outcome.endedAtMillis(), run.timing().start(), tx.now())));
        } else if (run.stopAt() != null && place == 0) {
            JobFinisher.stopNodes(tx, clean);
        } else {
            JobFinisher.settle(tx, clean);
        }
    }

    private static Ending ending(JobRecord job, String node, Outcome outcome, long time) {
        boolean mayHaveRun = job.requireRun().progress().of(0) != RunProgress.Step.UNSENT;
        Ending.Cause cause = switch (outcome.cause()) {
            case EXITED -> Ending.Cause.EXITED;
            case WALLTIME ->
                job.runsCommand() || job.spec().program().interactive()
                        ? Ending.Cause.WALLTIME
                        : Ending.Cause.COMPLETED;
            case OUT_OF_MEMORY -> Ending.Cause.OUT_OF_MEMORY;
            case WORKING_DIRECTORY -> Ending.Cause.WORKING_DIRECTORY;
            case OUTPUT_FILES -> Ending.Cause.OUTPUT_FILES;
            case INPUT -> Ending.Cause.INPUT;
            case CACHE_FULL -> Ending.Cause.CACHE_FULL;
            case ACCOUNT -> Ending.Cause.ACCOUNT;
            case LEFT -> Ending.Cause.COMPLETED;
            case ABANDONED -> Ending.Cause.DELETED;
            case PROLOGUE_REFUSAL -> Ending.Cause.PROLOGUE;
            case DISK_FULL -> Ending.Cause.DISK_FULL;
            case LAUNCH_FAILURE, SPOOL_FAILURE, ACCOUNTS_AWAY, PROLOGUE_FAILURE ->
                job.requireRun().timing().startedAt() == null ? Ending.Cause.LAUNCH_FAILURE : Ending.Cause.NODE_FAILURE;
            case STOPPED, LOST -> mayHaveRun ? Ending.Cause.NODE_FAILURE : Ending.Cause.LAUNCH_FAILURE;
        };
        String otherwise = outcome.message().isEmpty() ? cause.event() + " on " + node : outcome.message();
        String message = switch (cause) {
            case EXITED -> outcome.message().isEmpty() ? exit(outcome.waitStatus()) : outcome.message();
            case WALLTIME ->
                "Stopped at its walltime of " + Walltime.text(job.walltime())
                        + (outcome.message().isEmpty()
                                ? job.types().continues() ? "" : ". Ask for more with walltime= in -l"
                                : ". " + outcome.message());
            case COMPLETED ->
                outcome.cause() == Outcome.Cause.WALLTIME
                        ? "Held its resources until the walltime"
                        : outcome.message().isEmpty() ? "Its terminal was left" : outcome.message();
            case NODE_FAILURE ->
                outcome.cause() == Outcome.Cause.STOPPED && job.standing().restored()
                        ? "It ended after the backup that was restored, and " + node + " no longer knows how"
                        : otherwise;
            default -> otherwise;
        };
        return new Ending(cause, outcome.waitStatus(), message, time);
    }

    static String exit(@Nullable Integer waitStatus) {
        int status = Objects.requireNonNullElse(waitStatus, 0);
        int signal = status & 0x7f;
        return signal == 0
                ? "Exited with status " + (status >> 8) + shellsMeaning(status >> 8)
                : "Killed by the signal " + new Signal(signal).name();
    }

    private static String shellsMeaning(int status) {
        return switch (status) {
            case 126 -> ", which a shell gives if it may not run the command. Try chmod +x";
            case 127 -> ", which a shell gives if it cannot find the command. One in the job's directory needs ./";
            default -> "";
        };
    }

    /** The job keeps its own status. The node may be dirty, so it takes no more until an administrator has looked. */
    private static NodeRow epilogueFailed(Transaction tx, JobRecord job, NodeRow node, String error) {
        tx.event(job, "EPILOGUE_ERROR", "The epilogue failed on " + node.name() + ": " + error);
        Drain drain = node.status().drain();
        return drain.byAdministrator() == null
                ? tx.put(node.withStatus(node.status()
                        .withDrain(drain.withByAdministrator("the epilogue of job " + job.id() + " failed: " + error))))
                : node;
    }

    private static void pause(Transaction tx, NodeRow node, int failures, String error) {
        tx.put(node.withStatus(
                node.status().withLaunches(new NodeStatus.Launches(failures, error, tx.now() + PAUSE_AFTER_FAILURE))));
    }

    private static void launchWorked(Transaction tx, NodeRow node) {
        NodeStatus.Launches launches = node.status().launches();
        if (launches.failures() > 0 && !launches.drain()) {
            tx.put(node.withStatus(node.status().withLaunches(NodeStatus.Launches.SOUND)));
        }
    }
}
