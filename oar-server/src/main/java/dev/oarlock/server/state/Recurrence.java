package dev.oarlock.server.state;

import java.time.ZoneId;
import java.util.List;

/**
 * A job or a reservation that is submitted again and again.
 *
 * @param zone in which the cron expression is read
 * @param template what is submitted, which only its owner may see
 */
public record Recurrence(
        long id, String user, String cron, ZoneId zone, boolean reserves, String template, Progress progress) {
    /**
     * How far it has come.
     *
     * @param doneUntil every occurrence up to this time has been submitted or left out
     * @param jobs the first job of its latest occurrence, last, and of those that were unfinished then
     * @param problem why an occurrence was last left out, or empty
     */
    public record Progress(long doneUntil, List<Long> jobs, String problem) {
        public Progress {
            jobs = List.copyOf(jobs);
        }
    }

    public Recurrence with(Progress changed) {
        return new Recurrence(id, user, cron, zone, reserves, template, changed);
    }
}
