package dev.oarlock.server.store;

import dev.oarlock.wire.doctor.Findings;
import java.time.Instant;
import org.jdbi.v3.core.Handle;

/** What {@code oar doctor} checks of a MariaDB. It only reads. */
public final class DatabaseDoctor {
    private static final long LARGEST_ROW_BYTES = 16 << 20;
    private static final long MOST_CLOCK_ERROR_SECONDS = 10;

    private DatabaseDoctor() {}

    public static void examine(Database database, Findings findings) {
        try (Handle handle = database.jdbi().open()) {
            findings.ok("database", "MariaDB " + ask(handle, "VERSION()"));
            if (ask(handle, "SCHEMA()").isEmpty()) {
                findings.fail(
                        "database",
                        "the URL names no database",
                        "Write jdbc:mariadb://HOST/DATABASE?user=NAME&password=SECRET.");
            } else if (!ask(
                                    handle,
                                    "table_name FROM information_schema.tables WHERE table_schema = SCHEMA() AND table_name = '"
                                            + Database.VERSION_TABLE + "'")
                            .isEmpty()
                    && !database.knows(database.version())) {
                findings.fail("database", "it is from a later release of Oarlock", "Install that release here.");
            }
            if (!ask(handle, "@@innodb_flush_log_at_trx_commit").matches("[13]")) {
                findings.fail(
                        "database",
                        "it does not sync its commits, so a power cut can lose acknowledged jobs",
                        "Set innodb_flush_log_at_trx_commit = 1.");
            }
            if (Long.parseLong(ask(handle, "@@max_allowed_packet")) < LARGEST_ROW_BYTES) {
                findings.warn(
                        "database",
                        "it would refuse the largest submissions",
                        "Set max_allowed_packet = 16M, or more.");
            }
            long apart = Math.abs(Long.parseLong(ask(handle, "UNIX_TIMESTAMP()"))
                    - Instant.now().getEpochSecond());
            if (apart > MOST_CLOCK_ERROR_SECONDS) {
                findings.warn("clock", "it is " + apart + " s from the database's", "Set both by NTP.");
            }
        }
    }

    private static String ask(Handle handle, String what) {
        return handle.select("SELECT " + what).mapTo(String.class).findFirst().orElse("");
    }
}
