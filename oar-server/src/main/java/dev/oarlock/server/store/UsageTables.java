package dev.oarlock.server.store;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.agent.UsageReport.RunUse;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.results.RunTotals;
import dev.oarlock.server.results.UsageCurves;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What agents have measured: each run's totals, and samples of runs, nodes and GPUs. */
public record UsageTables(Database database) {
    public static final RecordTable<RunUsageRow> TOTALS = RecordTable.of("run_usage", RunUsageRow.class);
    private static final RecordTable<RunSample> RUNS = RecordTable.of("run_sample", RunSample.class);
    private static final RecordTable<NodeSample> NODES = RecordTable.of("node_sample", NodeSample.class);
    private static final RecordTable<GpuSample> GPUS = RecordTable.of("gpu_sample", GpuSample.class);

    private static final int DELETED_AT_ONCE = 5000;
    private static final int MOST_POINTS = 500;
    private static final String OF_RUN = " FROM run_sample WHERE job_id = ? AND run_uuid = ?";

    // GREATEST skips a NULL on one database and gives NULL on the other.
    private static final String ADD_TO_TOTALS = """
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
    private static final String KEEP_FIRST = "sampled_at = VALUES(sampled_at)";

    /** What a run has used on one node. */
    public record RunUsageRow(
            long jobId,
            UUID runUuid,
            int nodeId,
            long reportedAt,
            double sampledSeconds,
            double cpuSeconds,
            @Nullable Long peakMemoryMb,
            double gpuMeasuredSeconds,
            double gpuBusySeconds,
            double gpuIdleSeconds,
            @Nullable Long peakGpuMemoryMb,
            @Nullable Double gpuJoules) {}

    record RunSample(
            long jobId,
            int nodeId,
            long sampledAt,
            UUID runUuid,
            double seconds,
            double busyCores,
            long memoryMb,
            @Nullable Double busyGpus,
            @Nullable Long gpuMemoryMb,
            @Nullable Double gpuWatts) {}

    record NodeSample(int nodeId, long sampledAt, double busyCores, long memoryMb) {}

    record GpuSample(
            int poolId,
            long sampledAt,
            @Nullable Double busy,
            @Nullable Long memoryMb,
            @Nullable Double watts) {}

    /** The reports are taken only once there is a connection, so that none is lost while the database is away. */
    public void add(Supplier<List<UsageReport>> reports, Nodes nodes) {
        List<RunUsageRow> totals = new ArrayList<>();
        List<RunSample> runs = new ArrayList<>();
        List<NodeSample> hosts = new ArrayList<>();
        List<GpuSample> gpus = new ArrayList<>();
        database.write(handle -> {
            for (UsageReport report : reports.get()) {
                long time = report.atMillis() / 1000;
                nodes.everNamed(report.node()).map(NodeRow::id).ifPresent(node -> {
                    report.runs().forEach(use -> totals.add(total(use, node, time)));
                    report.runs().stream()
                            .filter(use -> use.seconds() > 0)
                            .forEach(use -> runs.add(sample(use, node, time)));
                    NodeLoad load = report.load();
                    if (load != null) {
                        hosts.add(new NodeSample(node, time, load.cores(), load.memoryMb()));
                        load.gpus()
                                .forEach(gpu -> nodes.poolsOf(node).stream()
                                        .filter(pool -> pool.kind() == Pool.Kind.GPU
                                                && pool.name().equals(gpu.uuid()))
                                        .forEach(pool -> gpus.add(new GpuSample(
                                                pool.id(), time, gpu.busy(), gpu.memoryMb(), gpu.watts()))));
                    }
                });
            }
            TOTALS.upsert(new SqlWriter(handle), totals, ADD_TO_TOTALS);
            RUNS.upsert(new SqlWriter(handle), runs, KEEP_FIRST);
            NODES.upsert(new SqlWriter(handle), hosts, KEEP_FIRST);
            GPUS.upsert(new SqlWriter(handle), gpus, KEEP_FIRST);
        });
    }

    private static RunUsageRow total(RunUse use, int node, long time) {
        GpuUse gpu = use.gpu();
        Long memoryMb = use.seconds() > 0 ? use.memoryMb() : null;
        return new RunUsageRow(
                Run.jobOf(use.run()),
                use.run(),
                node,
                time,
                use.seconds(),
                use.cpuSeconds(),
                memoryMb,
                gpu.measured(),
                gpu.busy(),
                gpu.idle(),
                gpu.memoryMb(),
                gpu.joules());
    }

    private static RunSample sample(RunUse use, int node, long time) {
        GpuUse gpu = use.gpu();
        Double busy = gpu.measured() > 0 ? gpu.busy() / use.seconds() : null;
        Double watts = gpu.joules() == null ? null : gpu.joules() / use.seconds();
        return new RunSample(
                Run.jobOf(use.run()),
                node,
                time,
                use.run(),
                use.seconds(),
                use.cores(),
                use.memoryMb(),
                busy,
                gpu.memoryMb(),
                watts);
    }

    /** Empty until the run's first report. */
    public Optional<RunTotals> totals(UUID run) {
        return database.read(handle -> handle.select("""
                        SELECT MAX(reported_at) AS reported_at, SUM(cpu_seconds) AS cpu_seconds,
                            SUM(peak_memory_mb) AS peak_memory_mb, SUM(gpu_measured_seconds) AS measured,
                            SUM(gpu_busy_seconds) AS busy, SUM(gpu_idle_seconds) AS idle,
                            SUM(peak_gpu_memory_mb) AS memory_mb, SUM(gpu_joules) AS joules
                        FROM run_usage WHERE job_id = ? AND run_uuid = ? GROUP BY job_id
                        """, Run.jobOf(run), run.toString())
                .mapTo(RunTotals.class)
                .findOne());
    }

    /** A long run's samples are merged, so that it has a few hundred points. */
    public UsageCurves curves(UUID run) {
        Object[] key = {Run.jobOf(run), run.toString()};
        return database.read(handle -> {
            long span = handle.select("SELECT COALESCE(MAX(sampled_at) - MIN(sampled_at), 0)" + OF_RUN, key)
                    .mapTo(Long.class)
                    .one();
            return UsageCurves.of(handle.select(
                            "SELECT sampled_at - MOD(sampled_at, " + (1 + span / MOST_POINTS) + ") AS moment, node_id,"
                                    + " AVG(busy_cores) AS busy_cores, MAX(memory_mb) AS memory_mb, AVG(busy_gpus) AS busy_gpus,"
                                    + " MAX(gpu_memory_mb) AS gpu_memory_mb, AVG(gpu_watts) AS gpu_watts" + OF_RUN
                                    + " GROUP BY moment, node_id ORDER BY moment",
                            key)
                    .mapTo(UsageCurves.NodePoint.class)
                    .list());
        });
    }

    /** Deletes the samples that are too old or too many, in small transactions, so that no other writer waits long. */
    public void purge(long before, long mostRows) {
        for (String table : List.of("run_sample", "node_sample", "gpu_sample")) {
            long newestSurplus = database.read(handle -> handle.select(
                            "SELECT sampled_at FROM " + table + " ORDER BY sampled_at DESC LIMIT 1 OFFSET " + mostRows)
                    .mapTo(Long.class)
                    .findOne()
                    .orElse(0L));
            String delete = "DELETE FROM " + table + " WHERE sampled_at < ? LIMIT " + DELETED_AT_ONCE;
            int deleted;
            do {
                deleted = database.writeAndGet(handle -> handle.execute(delete, Math.max(before, newestSurplus + 1)));
            } while (deleted == DELETED_AT_ONCE);
        }
    }
}
