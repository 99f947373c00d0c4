package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.PoolRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;

/** Pools, and the cores of those that are sockets. */
final class PoolTable {
    private static final RecordTable<StoredPool> POOLS = RecordTable.of("pool", StoredPool.class)
            .nullForZero("node_id", "cpu_id", "first_resource_id")
            .blankForNull("drained_by_administrator", "drained_by_health");
    private static final RecordTable<CoreRow> CORES = RecordTable.of("core", CoreRow.class);

    record StoredPool(@Nested PoolRow pool, long revision) {}

    record CoreRow(long resourceId, int poolId, int place) {}

    private PoolTable() {}

    static void write(SqlWriter out, Collection<PoolRow> pools, long lastStored, long revision) {
        List<StoredPool> added = new ArrayList<>();
        List<StoredPool> changed = new ArrayList<>();
        List<CoreRow> cores = new ArrayList<>();
        for (PoolRow pool : pools) {
            boolean isNew = pool.id() > lastStored;
            (isNew ? added : changed).add(new StoredPool(pool, revision));
            for (int place = 0; isNew && pool.kind() == Pool.Kind.CORES && place < pool.capacity(); place++) {
                cores.add(new CoreRow(pool.core(place).resourceId(), pool.id(), place));
            }
        }
        POOLS.insert(out, added);
        POOLS.update(out, changed, "id");
        CORES.insert(out, cores);
    }

    static void read(Handle handle, long afterRevision, ChangedRows into) {
        POOLS.where(handle, "revision > ?", afterRevision).forEach(row -> into.add(row.pool()));
    }
}
