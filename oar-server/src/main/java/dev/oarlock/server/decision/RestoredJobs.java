package dev.oarlock.server.decision;

import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What becomes of the jobs that were unfinished in a restored backup. None runs again unless someone says so. */
final class RestoredJobs {
    private static final String EVENT = "RESTORED";

    private RestoredJobs() {}

    static void keepFromStarting(Transaction tx, JobRecord job) {
        if (job.demand().isReservation()) {
            JobFinisher.stop(
                    tx,
                    job,
                    Ending.Cause.RESERVATION_MISSED,
                    "Its time came after the backup that was restored, so it may have run");
        } else {
            tx.move(job, JobState.HOLD, EVENT, "Held, since it may have run after the backup that was restored");
        }
    }

    /** If the report is of a run that the backup lacks, the release of all restored jobs must leave its job out. */
    static void noteRun(Transaction tx, RunReport report) {
        tx.jobs()
                .get(Run.jobOf(report.run()))
                .filter(job -> job.standing().restored() && (report.startedAtMillis() > 0 || report.outcome() == null))
                .filter(job -> !tx.context().history().knows(report.run()))
                .ifPresent(job -> {
                    String text = "It ran on " + report.node() + " after the backup. " + status(report.outcome());
                    if (tx.context().history().events(List.of(job.id())).getOrDefault(job.id(), List.of()).stream()
                            .noneMatch(event -> event.description().equals(text))) {
                        tx.event(tx.put(job.withStanding(job.standing().withRanAfterBackup(true))), EVENT, text);
                    }
                });
    }

    private static String status(@Nullable Outcome outcome) {
        return outcome == null
                ? "That run goes on"
                : outcome.cause() == Outcome.Cause.EXITED
                        ? RunReports.exit(outcome.waitStatus())
                        : "That run was stopped";
    }

    /** For a run that its node no longer has. The first node answers a stop with how it ended, if it remembers. */
    static void goneFrom(Transaction tx, JobRecord job, int place, String node) {
        Run run = job.requireRun();
        if (place == 0 || job.state() == JobState.FINISHING) {
            tx.send(node, new ToAgent.Stop(run.uuid(), node));
        } else {
            tx.put(job.withRun(run.at(place, RunProgress.Step.ENDED)));
        }
    }
}
