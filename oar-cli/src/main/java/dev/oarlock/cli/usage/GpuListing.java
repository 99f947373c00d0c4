package dev.oarlock.cli.usage;

import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.server.view.NodeView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code oarnodes --gpus}: each GPU, who holds it, and what it is really doing. */
public final class GpuListing {
    private static final List<String> HEADING =
            List.of("Host", "GPU", "Model", "Jobs", "Load", "Memory", "Power", "Notes");

    private record GpuLine(NodeView node, NodeView.GpuView gpu) {
        String reason() {
            return gpu.drained().isEmpty() ? node.reason() : "drained: " + gpu.drained();
        }
    }

    private final List<GpuLine> rows = new ArrayList<>();

    public GpuListing(List<NodeView> nodes) {
        nodes.forEach(node -> node.gpus().forEach(gpu -> rows.add(new GpuLine(node, gpu))));
    }

    public Stream<String> lines() {
        return Columns.lines(HEADING, rows.stream().map(GpuListing::cells));
    }

    /** By {@code host:index}. */
    public Stream<Map.Entry<String, Map<String, @Nullable Object>>> json() {
        return rows.stream().map(row -> {
            Hardware.Gpu device = row.gpu().device();
            Map<String, @Nullable Object> keys = new LinkedHashMap<>();
            keys.put("host", row.node().name());
            keys.put("index", device.index());
            keys.put("uuid", device.uuid());
            keys.put("model", device.model());
            keys.put("memory_mb", device.memoryMb() == 0 ? null : device.memoryMb());
            keys.put("socket", device.socket());
            keys.put("links", device.links());
            keys.put("jobs", row.gpu().jobs());
            keys.put("busy", UsageFormat.roundedOrNull(row.gpu().load().busy(), 2));
            keys.put("used_memory_mb", row.gpu().load().memoryMb());
            keys.put("watts", UsageFormat.roundedOrNull(row.gpu().load().watts(), 0));
            keys.put("reason", row.reason());
            return Map.entry(row.node().name() + ":" + device.index(), keys);
        });
    }

    private static List<String> cells(GpuLine row) {
        Double busy = row.gpu().load().busy();
        Long usedMb = row.gpu().load().memoryMb();
        Double watts = row.gpu().load().watts();
        long memoryMb = row.gpu().device().memoryMb();
        return List.of(
                row.node().name(),
                Integer.toString(row.gpu().index()),
                row.gpu().device().model(),
                row.gpu().jobs().isEmpty()
                        ? "-"
                        : row.gpu().jobs().stream().map(String::valueOf).collect(Collectors.joining(",")),
                busy == null ? "-" : Math.round(100 * busy) + "%",
                (usedMb == null ? "-" : UsageFormat.memory(usedMb))
                        + (memoryMb == 0 ? "" : "/" + UsageFormat.memory(memoryMb)),
                watts == null ? "-" : Math.round(watts) + "W",
                row.reason());
    }
}
