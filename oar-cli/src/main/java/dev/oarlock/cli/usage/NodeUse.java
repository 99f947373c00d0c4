package dev.oarlock.cli.usage;

import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.cluster.Hardware;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A node's live load, as {@code oarnodes} shows it. */
public final class NodeUse {
    private NodeUse() {}

    public static String text(NodeLoad load, Hardware hardware) {
        return "cores " + Figures.part(load.cores(), hardware.cores()) + ", memory " + Figures.memory(load.memoryMb());
    }

    /** Empty if nothing is known of it. */
    public static String text(NodeLoad load, Hardware.Gpu gpu) {
        StringJoiner parts = new StringJoiner(", ");
        find(load, gpu).ifPresent(own -> {
            Optional.ofNullable(own.busy()).ifPresent(busy -> parts.add(Math.round(100 * busy) + "% busy"));
            Optional.ofNullable(own.memoryMb()).ifPresent(used -> parts.add("memory " + Figures.memory(used)));
            Optional.ofNullable(own.watts()).ifPresent(watts -> parts.add(Math.round(watts) + " W"));
        });
        return parts.toString();
    }

    public static Map<String, Object> json(NodeLoad load, Hardware hardware) {
        List<Map<String, @Nullable Object>> gpus = new ArrayList<>();
        for (Hardware.Gpu gpu : hardware.gpus()) {
            find(load, gpu).ifPresent(own -> {
                Map<String, @Nullable Object> json = new LinkedHashMap<>();
                json.put("index", gpu.index());
                json.put("busy", Figures.roundedOrNull(own.busy(), 2));
                json.put("memory_mb", own.memoryMb());
                json.put("watts", Figures.roundedOrNull(own.watts(), 0));
                gpus.add(json);
            });
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("busy_cores", Figures.rounded(load.cores(), 2));
        json.put("memory_mb", load.memoryMb());
        json.put("gpus", gpus);
        return json;
    }

    private static Optional<GpuLoad> find(NodeLoad load, Hardware.Gpu gpu) {
        return load.gpus().stream().filter(own -> own.uuid().equals(gpu.uuid())).findFirst();
    }
}
