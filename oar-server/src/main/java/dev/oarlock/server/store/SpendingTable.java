package dev.oarlock.server.store;

import dev.oarlock.core.workload.Balances;
import dev.oarlock.server.state.ChangedRows;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;

/** What ended jobs have taken from each budget. */
final class SpendingTable {
    private static final RecordTable<SpentRow> TABLE = RecordTable.of("budget_spent", SpentRow.class);

    record SpentRow(
            long budgetId,
            String userName,
            String project,
            @Nested Balances.Spent spent,
            long revision) {}

    private SpendingTable() {}

    static void write(SqlWriter out, Map<Balances.Key, Balances.Spent> spending, long revision) {
        TABLE.upsert(
                out,
                spending.entrySet().stream()
                        .map(entry -> new SpentRow(
                                entry.getKey().budget(),
                                entry.getKey().user(),
                                entry.getKey().project(),
                                entry.getValue(),
                                revision))
                        .toList(),
                "period_start = VALUES(period_start), amount = VALUES(amount), revision = VALUES(revision)");
    }

    static void read(Handle handle, long afterRevision, ChangedRows into) {
        TABLE.where(handle, "revision > ? ", afterRevision)
                .forEach(row -> into.add(new Balances.Key(row.budgetId(), row.userName(), row.project()), row.spent()));
    }
}
