package dev.oarlock.server.usage;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.agent.UsageReport.RunUse;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.store.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The SQL of utilisation. */
final class UsageTables {
    private static final List<String> SAMPLES = List.of("run_sample", "node_sample", "gpu_sample");
    private static final int DELETED_AT_ONCE = 5000;

    // GREATEST skips a NULL on one database and gives NULL on the other.
    private static final String ADD_TO_TOTALS = """
            INSERT INTO run_usage (job_id, run_uuid, node_id, reported_at, sampled_seconds, cpu_seconds, peak_memory_mb,
                gpu_measured_seconds, gpu_busy_seconds, gpu_idle_seconds, peak_gpu_memory_mb, gpu_joules)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON DUPLICATE KEY UPDATE
                reported_at = VALUES(reported_at),
                sampled_seconds = sampled_seconds + VALUES(sampled_seconds),
                cpu_seconds = GREATEST(cpu_seconds, VALUES(cpu_seconds)),
                peak_memory_mb = COALESCE(
                    GREATEST(peak_memory_mb, VALUES(peak_memory_mb)), peak_memory_mb, VALUES(peak_memory_mb)),
                gpu_measured_seconds = gpu_measured_seconds + VALUES(gpu_measured_seconds),
                gpu_busy_seconds = gpu_busy_seconds + VALUES(gpu_busy_seconds),
                gpu_idle_seconds = gpu_idle_seconds + VALUES(gpu_idle_seconds),
                peak_gpu_memory_mb = COALESCE(GREATEST(peak_gpu_memory_mb, VALUES(peak_gpu_memory_mb)),
                    peak_gpu_memory_mb, VALUES(peak_gpu_memory_mb)),
                gpu_joules = COALESCE(gpu_joules + VALUES(gpu_joules), gpu_joules, VALUES(gpu_joules))
            """;
    private static final String ADD_RUN_SAMPLE = Sql.insert(
            "run_sample",
            "job_id, node_id, sampled_at, run_uuid, seconds, busy_cores, memory_mb, busy_gpus, gpu_memory_mb, gpu_watts");
    /** Of two samples in one second, the first is kept. */
    private static final String KEEP_FIRST = " ON DUPLICATE KEY UPDATE sampled_at = VALUES(sampled_at)";

    private UsageTables() {}

    /** The rows that a batch of reports comes to. */
    private record Rows(List<List<?>> totals, List<List<?>> runs, List<List<?>> nodes, List<List<?>> gpus) {}

    static void add(Handle handle, List<UsageReport> reports, Nodes nodes) {
        Rows rows = new Rows(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (UsageReport report : reports) {
            long time = report.atMillis() / 1000;
            nodes.everNamed(report.node()).map(NodeRow::id).ifPresent(node -> {
                report.runs().forEach(use -> addRun(rows, use, node, time));
                NodeLoad load = report.load();
                if (load != null) {
                    rows.nodes().add(Sql.row(node, time, load.cores(), load.memoryMb()));
                    addGpus(rows, load, nodes.poolsOf(node), time);
                }
            });
        }
        Sql.batch(handle, ADD_TO_TOTALS, rows.totals());
        Sql.batch(handle, ADD_RUN_SAMPLE + KEEP_FIRST, rows.runs());
        Sql.batch(
                handle,
                Sql.insert("node_sample", "node_id, sampled_at, busy_cores, memory_mb") + KEEP_FIRST,
                rows.nodes());
        Sql.batch(
                handle,
                Sql.insert("gpu_sample", "pool_id, sampled_at, busy, memory_mb, watts") + KEEP_FIRST,
                rows.gpus());
    }

    private static void addRun(Rows rows, RunUse use, int node, long time) {
        long job = Run.jobOf(use.run());
        String run = use.run().toString();
        GpuUse gpu = use.gpu();
        double seconds = use.seconds();
        Long memoryMb = seconds > 0 ? use.memoryMb() : null;
        rows.totals()
                .add(Sql.row(
                        job,
                        run,
                        node,
                        time,
                        seconds,
                        use.cpuSeconds(),
                        memoryMb,
                        gpu.measured(),
                        gpu.busy(),
                        gpu.idle(),
                        gpu.memoryMb(),
                        gpu.joules()));
        if (seconds > 0) {
            Double joules = gpu.joules();
            Double busy = gpu.measured() > 0 ? gpu.busy() / seconds : null;
            Double watts = joules == null ? null : joules / seconds;
            rows.runs().add(Sql.row(job, node, time, run, seconds, use.cores(), memoryMb, busy, gpu.memoryMb(), watts));
        }
    }

    private static void addGpus(Rows rows, NodeLoad load, List<PoolRow> pools, long time) {
        for (UsageReport.GpuLoad gpu : load.gpus()) {
            pools.stream()
                    .filter(pool -> pool.kind() == Pool.Kind.GPU && pool.name().equals(gpu.uuid()))
                    .forEach(
                            pool -> rows.gpus().add(Sql.row(pool.id(), time, gpu.busy(), gpu.memoryMb(), gpu.watts())));
        }
    }

    static Optional<RunTotals> totals(Handle handle, UUID run) {
        return handle.createQuery("""
                        SELECT MAX(reported_at), SUM(cpu_seconds), SUM(peak_memory_mb), SUM(gpu_measured_seconds),
                            SUM(gpu_busy_seconds), SUM(gpu_idle_seconds), SUM(peak_gpu_memory_mb), SUM(gpu_joules)
                        FROM run_usage WHERE job_id = ? AND run_uuid = ? GROUP BY job_id
                        """)
                .bind(0, Run.jobOf(run))
                .bind(1, run.toString())
                .map((row, context) -> new RunTotals(
                        row.getLong(1),
                        row.getDouble(2),
                        row.getObject(3, Long.class),
                        new GpuUse(
                                row.getDouble(4),
                                row.getDouble(5),
                                row.getDouble(6),
                                row.getObject(7, Long.class),
                                row.getObject(8, Double.class))))
                .findOne();
    }

    /** Deletes in small transactions, so that no other writer waits long. */
    static void purge(Handle handle, long before, long mostRows) {
        for (String table : SAMPLES) {
            long newestSurplus = handle.createQuery(
                            "SELECT sampled_at FROM " + table + " ORDER BY sampled_at DESC LIMIT 1 OFFSET " + mostRows)
                    .mapTo(Long.class)
                    .findOne()
                    .orElse(0L);
            String delete = "DELETE FROM " + table + " WHERE sampled_at < ? LIMIT " + DELETED_AT_ONCE;
            int deleted;
            do {
                deleted = handle.execute(delete, Math.max(before, newestSurplus + 1));
            } while (deleted == DELETED_AT_ONCE);
        }
    }
}
