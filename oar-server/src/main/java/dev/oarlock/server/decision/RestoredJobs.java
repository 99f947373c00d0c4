package dev.oarlock.server.decision;

import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;

/** What becomes of the jobs that were unfinished in a restored backup. None runs again unless someone says so. */
final class RestoredJobs {
    private static final String EVENT = "RESTORED";

    private RestoredJobs() {}

    static void hold(Transaction tx, JobRecord job) {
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

    /** A node has a run of it that the backup lacks, so the release of all restored jobs must leave it out. */
    static void ranMeanwhile(Transaction tx, RunReport report) {
        tx.jobs()
                .get(Run.jobOf(report.run()))
                .filter(job -> job.standing().restored()
                        && job.run() == null
                        && !job.demand().isReservation())
                .filter(job -> !tx.context().history().knows(report.run()))
                .ifPresent(job -> {
                    String text = "It was started on " + report.node() + " after the backup, so only oarresume "
                            + job.id() + " runs it again";
                    if (job.state() == JobState.WAITING) {
                        tx.move(job.withRestored(false), JobState.HOLD, EVENT, text);
                    } else {
                        tx.event(tx.put(job.withRestored(false)), EVENT, text);
                    }
                });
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
