package dev.oarlock.server.store;

import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.state.Rows;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** What fair share remembers of each account. */
final class UsageTable {
    private static final String UPSERT = Sql.insert(
                    "fairshare_usage",
                    "user_name, project, core_seconds, gpu_seconds, memory_mb_seconds, as_of, revision")
            + " ON DUPLICATE KEY UPDATE core_seconds = VALUES(core_seconds), gpu_seconds = VALUES(gpu_seconds),"
            + " memory_mb_seconds = VALUES(memory_mb_seconds), as_of = VALUES(as_of), revision = VALUES(revision)";

    private UsageTable() {}

    static void write(Handle handle, Map<Account, Usage> usage, long revision) {
        Sql.batch(handle, UPSERT, usage.entrySet(), entry -> {
            Usage used = entry.getValue();
            return List.of(
                    entry.getKey().user(),
                    entry.getKey().project(),
                    used.coreSeconds(),
                    used.gpuSeconds(),
                    used.memoryMbSeconds(),
                    used.asOf(),
                    revision);
        });
    }

    static void read(Handle handle, long afterRevision, Rows into) {
        Sql.each(
                handle,
                "SELECT * FROM fairshare_usage WHERE revision > ?",
                List.of(afterRevision),
                row -> into.add(
                        new Account(row.getString("user_name"), row.getString("project")),
                        new Usage(
                                row.getDouble("core_seconds"),
                                row.getDouble("gpu_seconds"),
                                row.getDouble("memory_mb_seconds"),
                                row.getLong("as_of"))));
    }
}
