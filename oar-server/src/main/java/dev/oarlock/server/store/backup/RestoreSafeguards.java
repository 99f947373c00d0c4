package dev.oarlock.server.store.backup;

import org.jdbi.v3.core.Handle;

/** Keeps a site that has gone back to a backup from doing again what it has done since. The server does the rest. */
public final class RestoreSafeguards {
    /** More ids than a site gives out before its high-water mark follows, or in the days since a backup if that is lost. */
    private static final long ID_GAP = 1_000_000;

    private static final long MOST_REVISIONS_A_SECOND = 1_000_000;

    /** What was done. */
    public record Summary(long nextJob, long held, long running) {}

    private RestoreSafeguards() {}

    static Summary apply(Handle handle, long lastKnownJob, long now) {
        long lastJob = (Math.max(lastKnownJob, count(handle, "SELECT last_job FROM leader")) / ID_GAP + 2) * ID_GAP;
        // A standby's high-water mark is out of reach, and must not take this database for one that has lost changes.
        handle.execute(
                "UPDATE leader SET last_job = ?, revision = GREATEST(revision, ?)",
                lastJob,
                now * MOST_REVISIONS_A_SECOND);
        handle.execute("""
                UPDATE job SET restored = TRUE WHERE stopped_at = 0 AND state <> 'Hold' AND (run_id IS NOT NULL
                    OR NOT EXISTS (SELECT 1 FROM spec s WHERE s.id = job.spec_id AND s.reserved_for > ?))
                """, now);
        handle.execute("UPDATE array_task SET restored = NOT held");
        // A launch that was about to be sent may have been.
        handle.execute(
                "UPDATE run SET progress = REPLACE(progress, 'U', 'S') WHERE id IN (SELECT run_id FROM job WHERE stopped_at = 0)");
        handle.execute("UPDATE job SET state = 'Launching' WHERE stopped_at = 0 AND state = 'toLaunch'");
        handle.execute("UPDATE recurrence SET done_until = GREATEST(done_until, ?)", now);
        handle.execute("DELETE FROM notice");
        String restored = "SELECT COUNT(*) FROM job WHERE stopped_at = 0 AND restored AND run_id IS ";
        return new Summary(lastJob + 1, count(handle, restored + "NULL"), count(handle, restored + "NOT NULL"));
    }

    private static long count(Handle handle, String query) {
        return handle.select(query).mapTo(Long.class).one();
    }
}
