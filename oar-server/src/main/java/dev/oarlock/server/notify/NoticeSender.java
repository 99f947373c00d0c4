package dev.oarlock.server.notify;

import dev.oarlock.core.job.Notification;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Notice;
import java.io.IOException;

/** One way of delivering a notice. */
interface NoticeSender {
    /** The type of the event that says how a delivery went. */
    String eventType();

    /**
     * Blocks until it is done.
     *
     * @return a sentence for the job's history, or empty if there was nothing to deliver
     * @throws IOException if another try may succeed
     */
    String deliver(Notice notice, JobRecord job, Notification wish) throws IOException, InterruptedException;
}
