package dev.oarlock.cli.usage;

import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node's live load, as {@code oarnodes} shows it. */
public final class NodeLoadText {
    private NodeLoadText() {}

    /** Such as {@code 11.5 cores, 40.2G of memory, 3.1 GPUs}. */
    public static String text(NodeLoad load) {
        return UsageFormat.rounded(load.cores(), 1) + " cores, " + UsageFormat.memory(load.memoryMb()) + " of memory"
                + busyGpus(load).map(gpus -> ", " + gpus + " GPUs").orElse("");
    }

    /** For a narrow column: cores, then GPUs if their load is known. */
    public static String brief(NodeLoad load) {
        return UsageFormat.rounded(load.cores(), 1) + "/"
                + busyGpus(load).map(String::valueOf).orElse("-");
    }

    public static Map<String, @Nullable Object> json(NodeLoad load) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("busy_cores", UsageFormat.rounded(load.cores(), 2));
        json.put("used_memory_mb", load.memoryMb());
        json.put("busy_gpus", busyGpus(load).orElse(null));
        return json;
    }

    private static Optional<BigDecimal> busyGpus(NodeLoad load) {
        return load.gpus().stream()
                .map(GpuLoad::busy)
                .filter(Objects::nonNull)
                .reduce(Double::sum)
                .map(sum -> UsageFormat.rounded(sum, 2));
    }
}
