package dev.oarlock.server.store.accounting;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.server.results.GpuDay;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.RecordTable;
import dev.oarlock.server.store.SqlWriter;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The GPU time of each day, by model. */
public record ModelTotals(Database database) {
    private static final int LONGEST_NAME = 100;
    private static final RecordTable<GpuDay> DAYS = RecordTable.of("gpu_model_total", GpuDay.class);
    private static final RecordTable<HeldPool> HELD =
            RecordTable.of("run JOIN allocation ON run_id = id", HeldPool.class);

    record HeldPool(long jobId, UUID uuid, Run.Terms terms, int poolId, long amount) {}

    public List<GpuDay> between(long from, long to) {
        return database.read(handle -> DAYS.where(handle, "window_start >= ? AND window_start < ?", from, to));
    }

    static void add(Handle handle, List<EndedRun> ended, Nodes nodes, ZoneId zone) {
        List<EndedRun> runs =
                ended.stream().filter(run -> run.held().gpuThousandths() > 0).toList();
        Map<Long, List<HeldPool>> held =
                HELD.byId(handle, "job_id", runs.stream().map(EndedRun::jobId).collect(Collectors.toSet()), "job_id");
        List<GpuDay> days = new ArrayList<>();
        for (EndedRun run : runs) {
            for (HeldPool part : held.getOrDefault(run.jobId(), List.of())) {
                PoolRow pool = nodes.pool(part.poolId());
                if (part.uuid().equals(run.runUuid()) && pool.kind() == Pool.Kind.GPU) {
                    days.addAll(daysOf(run, part, nodes.gpuModelOf(pool), zone));
                }
            }
        }
        DAYS.upsert(
                new SqlWriter(handle),
                days,
                "gpu_milliseconds = gpu_milliseconds + VALUES(gpu_milliseconds), budgeted_gpu_milliseconds = budgeted_gpu_milliseconds + VALUES(budgeted_gpu_milliseconds)");
    }

    private static List<GpuDay> daysOf(EndedRun run, HeldPool gpu, String model, ZoneId zone) {
        EndedRun.Payer payer = run.payer();
        boolean budgeted = gpu.terms() == Run.Terms.ORDINARY
                && !run.nested()
                && !payer.queueName().equals(JobTypes.BESTEFFORT);
        return AccountingWindow.over(run.start(), run.stop(), zone).stream()
                .filter(window -> !window.wholeMonth())
                .map(day -> {
                    long used = gpu.amount() * day.secondsOf(run.start(), run.stop());
                    return new GpuDay(
                            day.start(),
                            payer.userName(),
                            payer.project(),
                            cut(payer.queueName()),
                            cut(model),
                            day.name(),
                            used,
                            budgeted ? used : 0);
                })
                .toList();
    }

    private static String cut(String name) {
        return name.substring(0, Math.min(LONGEST_NAME, name.length()));
    }
}
