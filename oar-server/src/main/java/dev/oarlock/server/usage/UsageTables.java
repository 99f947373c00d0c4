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
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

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
    /** Of two samples in one second, the first is kept. */
    private static final String KEEP_FIRST = " ON DUPLICATE KEY UPDATE sampled_at = VALUES(sampled_at)";

    private UsageTables() {}

    static void add(Handle handle, List<UsageReport> reports, Nodes nodes) {
        try (PreparedBatch totals = handle.prepareBatch(ADD_TO_TOTALS);
                PreparedBatch runs = handle.prepareBatch(
                        "INSERT INTO run_sample VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)" + KEEP_FIRST);
                PreparedBatch hosts = handle.prepareBatch("INSERT INTO node_sample VALUES (?, ?, ?, ?)" + KEEP_FIRST);
                PreparedBatch gpus =
                        handle.prepareBatch("INSERT INTO gpu_sample VALUES (?, ?, ?, ?, ?)" + KEEP_FIRST)) {
            for (UsageReport report : reports) {
                long time = report.atMillis() / 1000;
                nodes.everNamed(report.node()).map(NodeRow::id).ifPresent(node -> {
                    report.runs().forEach(use -> addRun(totals, runs, use, node, time));
                    NodeLoad load = report.load();
                    if (load != null) {
                        row(hosts, node, time, load.cores(), load.memoryMb());
                        addGpus(gpus, load, nodes.poolsOf(node), time);
                    }
                });
            }
            Stream.of(totals, runs, hosts, gpus)
                    .filter(batch -> batch.size() > 0)
                    .forEach(PreparedBatch::execute);
        }
    }

    private static void addRun(PreparedBatch totals, PreparedBatch samples, RunUse use, int node, long time) {
        long job = Run.jobOf(use.run());
        String run = use.run().toString();
        GpuUse gpu = use.gpu();
        double seconds = use.seconds();
        Long memoryMb = seconds > 0 ? use.memoryMb() : null;
        row(
                totals,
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
                gpu.joules());
        if (seconds > 0) {
            Double joules = gpu.joules();
            Double busy = gpu.measured() > 0 ? gpu.busy() / seconds : null;
            Double watts = joules == null ? null : joules / seconds;
            row(samples, job, node, time, run, seconds, use.cores(), memoryMb, busy, gpu.memoryMb(), watts);
        }
    }

    private static void addGpus(PreparedBatch samples, NodeLoad load, List<PoolRow> pools, long time) {
        for (UsageReport.GpuLoad gpu : load.gpus()) {
            pools.stream()
                    .filter(pool -> pool.kind() == Pool.Kind.GPU && pool.name().equals(gpu.uuid()))
                    .forEach(pool -> row(samples, pool.id(), time, gpu.busy(), gpu.memoryMb(), gpu.watts()));
        }
    }

    /** A batch takes its types from its first row, so each value is bound as an object. */
    private static void row(PreparedBatch batch, @Nullable Object... values) {
        for (int at = 0; at < values.length; at++) {
            Object value = values[at];
            batch.bind(at, (position, statement, context) -> statement.setObject(position, value));
        }
        batch.add();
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
