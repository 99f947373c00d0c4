package dev.oarlock.cli.usage;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.usage.JobConsumption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a job was given against what it used, as {@code oarstat -f} shows it. */
public final class JobUsageText {
    private JobUsageText() {}

    /** Keys and their values, without what was not measured. */
    public static Map<String, String> lines(JobConsumption use) {
        Map<String, String> lines = new LinkedHashMap<>();
        lines.put("used_cores", UsageFormat.part(use.busyCores(), (double)
                use.given().cores()));
        Optional.ofNullable(use.peakMemoryMb())
                .ifPresent(peak -> lines.put(
                        "peak_memory", UsageFormat.memoryPart(peak, use.given().memoryMb())));
        Optional.ofNullable(use.busyGpus())
                .ifPresent(busy -> lines.put(
                        "used_gpus", UsageFormat.part(busy, use.given().gpuThousandths() / (double) Pool.WHOLE_GPU)));
        Optional.ofNullable(use.peakGpuMemoryMb())
                .ifPresent(peak -> lines.put("peak_gpu_memory", UsageFormat.memory(peak)));
        Optional.ofNullable(use.gpuJoules())
                .ifPresent(joules -> lines.put("gpu_energy", UsageFormat.rounded(joules / 3600, 1) + " Wh"));
        return lines;
    }

    /** Every key is there, with null for what was not measured. */
    public static Map<String, @Nullable Object> json(JobConsumption use) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("cores", use.given().cores());
        json.put("busy_cores", UsageFormat.rounded(use.busyCores(), 2));
        json.put("cpu_seconds", UsageFormat.rounded(use.cpuSeconds(), 3));
        json.put("memory_mb", use.given().memoryMb());
        json.put("peak_memory_mb", use.peakMemoryMb());
        json.put("gpus", UsageFormat.rounded(use.given().gpuThousandths() / (double) Pool.WHOLE_GPU, 3));
        json.put("busy_gpus", UsageFormat.roundedOrNull(use.busyGpus(), 2));
        json.put("gpu_idle_seconds", use.busyGpus() == null ? null : Math.round(use.idleGpuSeconds()));
        json.put("peak_gpu_memory_mb", use.peakGpuMemoryMb());
        json.put("gpu_joules", UsageFormat.roundedOrNull(use.gpuJoules(), 0));
        return json;
    }
}
