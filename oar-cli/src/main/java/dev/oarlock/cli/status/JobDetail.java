package dev.oarlock.cli.status;

import dev.oarlock.server.state.Event;
import java.util.List;

/**
 * What only the full listings show of a job.
 *
 * @param initialRequest empty unless the reader owns the job, or is an administrator
 */
record JobDetail(String initialRequest, List<Event> events) {}
