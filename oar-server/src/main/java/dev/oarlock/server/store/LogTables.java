package dev.oarlock.server.store;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.AuditEntry;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.SiteEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** The tables that only grow: what happened to jobs and to the site, and what administrators did. */
final class LogTables {
    private static final String INSERT_EVENT =
            Sql.insert("job_event", "id, job_id, logged_at, state, type, description");
    private static final String INSERT_SITE_EVENT =
            Sql.insert("site_event", "id, node_id, logged_at, type, state, description");
    private static final String INSERT_AUDIT =
            Sql.insert("audit_entry", "id, logged_at, administrator, action, subject, detail");

    private LogTables() {}

    static void append(Handle handle, ChangedRows rows) {
        Sql.batch(handle, INSERT_EVENT, rows.events(), event -> {
            JobState state = event.state();
            return Sql.row(
                    event.id(),
                    event.job(),
                    event.time(),
                    state == null ? null : state.text(),
                    event.type(),
                    event.description());
        });
        Sql.batch(
                handle,
                INSERT_SITE_EVENT,
                rows.siteEvents(),
                event -> Sql.row(
                        event.id(), event.node(), event.time(), event.type(), event.state(), event.description()));
        Sql.batch(
                handle,
                INSERT_AUDIT,
                rows.audit(),
                entry -> List.of(
                        entry.id(),
                        entry.time(),
                        entry.administrator(),
                        entry.action(),
                        entry.subject(),
                        entry.detail()));
    }

    static Map<Long, List<Event>> events(Handle handle, Collection<Long> jobs) {
        Map<Long, List<Event>> events = new HashMap<>();
        jobs.forEach(job -> events.put(job, new ArrayList<>()));
        Sql.eachAmong(handle, "SELECT * FROM job_event WHERE job_id BETWEEN ? AND ? ORDER BY id", jobs, row -> {
            List<Event> ofJob = events.get(row.getLong("job_id"));
            String state = row.getString("state");
            if (ofJob != null) {
                ofJob.add(new Event(
                        row.getLong("id"),
                        row.getLong("job_id"),
                        row.getLong("logged_at"),
                        state == null ? null : JobState.parse(state),
                        row.getString("type"),
                        row.getString("description")));
            }
        });
        return events;
    }

    static List<SiteEvent> siteEvents(Handle handle, long since) {
        return handle.select("SELECT * FROM site_event WHERE logged_at >= ? ORDER BY id", since)
                .map((row, context) -> new SiteEvent(
                        row.getLong("id"),
                        row.getObject("node_id", Integer.class),
                        row.getLong("logged_at"),
                        row.getString("type"),
                        row.getString("state"),
                        row.getString("description")))
                .list();
    }

    static List<AuditEntry> audit(Handle handle, long since) {
        return handle.select("SELECT * FROM audit_entry WHERE logged_at >= ? ORDER BY id", since)
                .map((row, context) -> new AuditEntry(
                        row.getLong("id"),
                        row.getLong("logged_at"),
                        row.getString("administrator"),
                        row.getString("action"),
                        row.getString("subject"),
                        row.getString("detail")))
                .list();
    }
}
