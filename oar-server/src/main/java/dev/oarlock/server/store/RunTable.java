package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Progress;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.Timing;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** Runs and their allocations. An allocation is written once. */
final class RunTable {
    private static final String CHANGING = "started_at, walltime, suspended_seconds, suspended_at, progress, stop_at,"
            + " checkpointed, peak_memory_mb, released_at, end_cause";
    private static final String INSERT = Sql.insert(
            "run",
            CHANGING
                    + ", id, uuid, job_id, alternative, parent_job_id, front_node_id, cores, gpu_thousandths, memory_mb, allocated_at");
    private static final String UPDATE = Sql.update("run", CHANGING);
    private static final String INSERT_GRANT =
            Sql.insert("allocation", "run_id, place, node_id, pool_id, amount, first_core, gpu_memory_mb");

    private RunTable() {}

    static void write(Handle handle, Collection<Run> runs, long lastStored, Nodes nodes) {
        List<List<?>> added = new ArrayList<>();
        List<List<?>> changed = new ArrayList<>();
        List<List<?>> grants = new ArrayList<>();
        for (Run run : runs) {
            if (run.id() <= lastStored) {
                changed.add(changing(run));
                continue;
            }
            Amounts held = nodes.amountsOf(run);
            added.add(Sql.joined(
                    changing(run),
                    Sql.row(
                            run.uuid().toString(),
                            run.job(),
                            run.alternative(),
                            run.parent(),
                            run.front(),
                            held.cores(),
                            held.gpuThousandths(),
                            held.memoryMb(),
                            run.timing().allocatedAt())));
            for (int at = 0; at < run.grants().size(); at++) {
                Run.Grant grant = run.grants().get(at);
                grants.add(Sql.row(
                        run.id(),
                        at,
                        Absence.unlessZero(grant.node()),
                        grant.pool(),
                        grant.amount(),
                        grant.firstCore(),
                        Absence.unlessZero(grant.gpuMemoryMb())));
            }
        }
        Sql.batch(handle, INSERT, added);
        Sql.batch(handle, UPDATE, changed);
        Sql.batch(handle, INSERT_GRANT, grants);
    }

    private static List<?> changing(Run run) {
        Timing timing = run.timing();
        Run.Release release = run.release();
        return Sql.row(
                timing.startedAt(),
                timing.walltime(),
                timing.suspendedSeconds(),
                timing.suspendedAt(),
                run.progress().letters(),
                run.stopAt(),
                run.checkpointed(),
                Absence.unlessZero(run.peakMemoryMb()),
                release == null ? null : release.time(),
                release == null ? null : release.cause().name(),
                run.id());
    }

    /** With the allocations that are known already, by run, which are not read again. */
    static Map<Long, Run> read(Handle handle, Set<Long> ids, Map<Long, List<Run.Grant>> known) {
        Set<Long> unknown = new HashSet<>(ids);
        unknown.removeAll(known.keySet());
        Map<Long, List<Run.Grant>> grants = new HashMap<>(known);
        Sql.eachAmong(
                handle,
                "SELECT run_id, node_id, pool_id, amount, first_core, gpu_memory_mb FROM allocation WHERE run_id BETWEEN ? AND ? ORDER BY run_id, place",
                unknown,
                row -> {
                    if (unknown.contains(row.getLong(1))) {
                        grants.computeIfAbsent(row.getLong(1), id -> new ArrayList<>())
                                .add(new Run.Grant(
                                        row.getInt(2), row.getInt(3), row.getLong(4), row.getInt(5), row.getLong(6)));
                    }
                });
        Map<Long, Run> runs = new HashMap<>();
        Sql.eachAmong(handle, "SELECT * FROM run WHERE id BETWEEN ? AND ?", ids, row -> {
            long id = row.getLong("id");
            if (ids.contains(id)) {
                runs.put(id, run(row, grants.getOrDefault(id, List.of())));
            }
        });
        return runs;
    }

    private static Run run(ResultSet row, List<Run.Grant> grants) throws SQLException {
        String cause = row.getString("end_cause");
        return new Run(
                row.getLong("id"),
                UUID.fromString(row.getString("uuid")),
                row.getInt("alternative"),
                grants,
                row.getObject("parent_job_id", Long.class),
                row.getObject("front_node_id", Integer.class),
                new Timing(
                        row.getLong("allocated_at"),
                        row.getObject("started_at", Long.class),
                        row.getLong("walltime"),
                        row.getLong("suspended_seconds"),
                        row.getObject("suspended_at", Long.class)),
                new Progress(row.getString("progress")),
                row.getObject("stop_at", Long.class),
                row.getBoolean("checkpointed"),
                row.getLong("peak_memory_mb"),
                cause == null ? null : new Run.Release(row.getLong("released_at"), Ending.Cause.valueOf(cause)));
    }
}
