package dev.oarlock.server.usage;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.JobFinisher;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.State;
import java.util.Optional;
import java.util.UUID;

/** What is done about an idle GPU. Neither call waits, and both ignore a run that has stopped running. */
record IdleJobs(Controller controller) {

    /** Tells the owner, in the job's history. */
    void flag(UUID run, String message) {
        controller.change(tx -> running(run, tx.state()).ifPresent(job -> tx.event(job, "IDLE_GPU", message)));
    }

    void end(UUID run, String message) {
        controller.change(tx -> running(run, tx.state())
                .ifPresent(job ->
                        JobFinisher.stop(tx, job, Ending.Cause.IDLE_GPU, "Ended by the site's rule: " + message)));
    }

    static Optional<JobRecord> running(UUID run, State state) {
        return state.jobs().withRun(run).filter(job -> job.state() == JobState.RUNNING);
    }
}
