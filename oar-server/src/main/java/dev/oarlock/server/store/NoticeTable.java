package dev.oarlock.server.store;

import dev.oarlock.core.job.Notification;
import dev.oarlock.server.state.Notice;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The notices that are yet to be delivered. */
public final class NoticeTable {
    private static final String INSERT = Sql.insert("notice", "id, job_id, raised_at, tag, description");

    private NoticeTable() {}

    static void add(Handle handle, List<Notice> notices) {
        Sql.batch(
                handle,
                INSERT,
                notices,
                notice -> List.of(
                        notice.id(), notice.job(), notice.time(), notice.tag().name(), notice.description()));
    }

    /** Oldest first. */
    public static List<Notice> all(Handle handle) {
        return handle.select("SELECT * FROM notice ORDER BY id")
                .map((row, context) -> new Notice(
                        row.getLong("id"),
                        row.getLong("job_id"),
                        row.getLong("raised_at"),
                        Notification.Tag.valueOf(row.getString("tag")),
                        row.getString("description")))
                .list();
    }

    public static void remove(Handle handle, Notice notice) {
        handle.execute("DELETE FROM notice WHERE id = ?", notice.id());
    }
}
