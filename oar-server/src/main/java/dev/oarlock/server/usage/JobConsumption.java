package dev.oarlock.server.usage;

import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.results.RunTotals;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Run;
import org.jspecify.annotations.Nullable;

/**
 * What a job was given, against what it has used. Null stands for what was not measured.
 *
 * @param busyCores the mean over its run. A core with two busy hyperthreads counts twice
 * @param busyGpus the mean over the time that their load was known
 */
public record JobConsumption(
        Amounts given,
        double cpuSeconds,
        double busyCores,
        @Nullable Long peakMemoryMb,
        @Nullable Double busyGpus,
        double idleGpuSeconds,
        @Nullable Long peakGpuMemoryMb,
        @Nullable Double gpuJoules) {

    public static JobConsumption of(JobRecord job, Nodes nodes, RunTotals totals) {
        Run run = job.requireRun();
        Amounts given = nodes.amountsOf(run);
        double seconds = Math.max(1, run.timing().used(totals.reportedAt()));
        // The kernel's own peak counts the page cache too, so it is used only when there is no sample.
        Long memoryMb = totals.peakMemoryMb();
        if (memoryMb == null && run.peakMemoryMb() > 0) {
            memoryMb = run.peakMemoryMb();
        }
        GpuUse gpu = totals.gpu();
        Double busyGpus =
                gpu.measured() > 0 ? gpu.busy() / gpu.measured() * given.gpuThousandths() / Pool.WHOLE_GPU : null;
        return new JobConsumption(
                given,
                totals.cpuSeconds(),
                totals.cpuSeconds() / seconds,
                memoryMb,
                busyGpus,
                gpu.idle(),
                gpu.memoryMb(),
                gpu.joules());
    }
}
