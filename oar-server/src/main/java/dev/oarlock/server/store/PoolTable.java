package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.PoolRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Pools, and the cores of those that are sockets. */
final class PoolTable {
    private static final String CHANGING =
            "place, capacity, drained_by_administrator, drained_by_health, retired, revision";
    private static final String INSERT =
            Sql.insert("pool", CHANGING + ", id, kind, node_id, name, cpu_id, first_resource_id, first_core");
    private static final String UPDATE = Sql.update("pool", CHANGING);
    private static final String INSERT_CORE = Sql.insert("core", "resource_id, pool_id, place");

    private PoolTable() {}

    static void write(Handle handle, Collection<PoolRow> pools, long lastStored, long revision) {
        List<List<?>> added = new ArrayList<>();
        List<List<?>> changed = new ArrayList<>();
        List<List<?>> cores = new ArrayList<>();
        for (PoolRow pool : pools) {
            List<?> changing = List.of(
                    pool.index(),
                    pool.capacity(),
                    Absence.orEmpty(pool.drain().byAdministrator()),
                    Absence.orEmpty(pool.drain().byHealth()),
                    pool.retired(),
                    revision,
                    pool.id());
            if (pool.id() <= lastStored) {
                changed.add(changing);
                continue;
            }
            PoolRow.Numbering first = pool.numbering();
            added.add(Sql.joined(
                    changing,
                    Sql.row(
                            pool.kind().name(),
                            Absence.unlessZero(pool.node()),
                            pool.name(),
                            Absence.unlessZero(first.cpu()),
                            Absence.unlessZero(first.resource()),
                            first.onHost())));
            for (int place = 0; pool.kind() == Pool.Kind.CORES && place < pool.capacity(); place++) {
                cores.add(List.of(first.resource() + place, pool.id(), place));
            }
        }
        Sql.batch(handle, INSERT, added);
        Sql.batch(handle, UPDATE, changed);
        Sql.batch(handle, INSERT_CORE, cores);
    }

    static void read(Handle handle, long afterRevision, ChangedRows into) {
        Sql.each(
                handle,
                "SELECT * FROM pool WHERE revision > ?",
                List.of(afterRevision),
                row -> into.add(new PoolRow(
                        row.getInt("id"),
                        Pool.Kind.valueOf(row.getString("kind")),
                        row.getInt("node_id"),
                        row.getInt("place"),
                        row.getLong("capacity"),
                        row.getString("name"),
                        new PoolRow.Numbering(
                                row.getLong("cpu_id"), row.getLong("first_resource_id"), row.getInt("first_core")),
                        NodeTable.drain(row),
                        row.getBoolean("retired"))));
    }
}
