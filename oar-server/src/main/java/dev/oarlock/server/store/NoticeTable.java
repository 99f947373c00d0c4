package dev.oarlock.server.store;

import dev.oarlock.server.state.Notice;
import java.util.List;

/** The notices that are yet to be delivered. */
public final class NoticeTable {
    static final RecordTable<Notice> TABLE = RecordTable.of("notice", Notice.class);

    private NoticeTable() {}

    /** Oldest first. */
    public static List<Notice> all(Database database) {
        return database.jdbi().withHandle(handle -> TABLE.where(handle, "TRUE ORDER BY id"));
    }

    public static void remove(Database database, Notice notice) {
        database.write(handle -> TABLE.delete(new SqlWriter(handle), "id", List.of(notice.id())));
    }
}
