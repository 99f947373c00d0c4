package dev.oarlock.server.store;

import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;

/** What fair share remembers of each account. */
final class FairShareTable {
    private static final RecordTable<ShareRow> TABLE = RecordTable.of("fairshare_usage", ShareRow.class);

    record ShareRow(String userName, String project, @Nested Usage usage, long revision) {}

    private FairShareTable() {}

    /** No upsert, which H2 does by failing an insert. */
    static void write(SqlWriter out, Map<Account, Usage> usage, State stored, long revision) {
        List<ShareRow> added = new ArrayList<>();
        List<ShareRow> changed = new ArrayList<>();
        usage.forEach((account, used) -> (stored.usage().get(account) == null ? added : changed)
                .add(new ShareRow(account.user(), account.project(), used, revision)));
        TABLE.insert(out, added);
        TABLE.update(out, changed, "user_name", "project");
    }

    static void read(Handle handle, long afterRevision, ChangedRows into) {
        TABLE.where(handle, "revision > ?", afterRevision)
                .forEach(row -> into.add(new Account(row.userName(), row.project()), row.usage()));
    }
}
