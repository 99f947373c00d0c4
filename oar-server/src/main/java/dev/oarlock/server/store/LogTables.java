package dev.oarlock.server.store;

import dev.oarlock.server.state.AuditEntry;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.SiteEvent;

/** The tables that only grow: what happened to jobs and to the site, and what administrators did. */
final class LogTables {
    static final RecordTable<Event> EVENTS = RecordTable.of("job_event", Event.class);
    static final RecordTable<SiteEvent> SITE_EVENTS = RecordTable.of("site_event", SiteEvent.class);
    static final RecordTable<AuditEntry> AUDIT = RecordTable.of("audit_entry", AuditEntry.class);

    private LogTables() {}

    static void append(SqlWriter out, ChangedRows rows) {
        EVENTS.insert(out, rows.events());
        SITE_EVENTS.insert(out, rows.siteEvents());
        AUDIT.insert(out, rows.audit());
    }
}
