package dev.oarlock.server.store;

import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** What fair share remembers of each account. */
final class UsageTable {
    private static final String COLUMNS =
            "core_seconds, gpu_seconds, memory_mb_seconds, as_of, revision, user_name, project";
    private static final String INSERT = Sql.insert("fairshare_usage", COLUMNS);
    private static final String UPDATE = "UPDATE fairshare_usage SET core_seconds = ?, gpu_seconds = ?,"
            + " memory_mb_seconds = ?, as_of = ?, revision = ? WHERE user_name = ? AND project = ?";

    private UsageTable() {}

    /** No upsert, which H2 does by failing an insert. */
    static void write(Handle handle, Map<Account, Usage> usage, State stored, long revision) {
        List<List<?>> added = new ArrayList<>();
        List<List<?>> changed = new ArrayList<>();
        usage.forEach((account, used) -> (stored.usage().get(account) == null ? added : changed)
                .add(List.of(
                        used.coreSeconds(),
                        used.gpuSeconds(),
                        used.memoryMbSeconds(),
                        used.asOf(),
                        revision,
                        account.user(),
                        account.project())));
        Sql.batch(handle, INSERT, added);
        Sql.batch(handle, UPDATE, changed);
    }

    static void read(Handle handle, long afterRevision, ChangedRows into) {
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
