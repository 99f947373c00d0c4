package dev.oarlock.cli.usage;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.State;
import dev.oarlock.server.usage.Utilisation;
import dev.oarlock.wire.relay.Printable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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

    private record Row(String host, Hardware.Gpu gpu, List<Long> jobs, GpuLoad load, String reason) {}

    private final List<Row> rows = new ArrayList<>();

    public GpuListing(List<NodeRow> nodes, State state, Utilisation utilisation) {
        for (NodeRow node : nodes) {
            List<GpuLoad> loads =
                    utilisation.load(node).map(UsageReport.NodeLoad::gpus).orElse(List.of());
            state.nodes().poolsOf(node.id()).stream()
                    .filter(pool -> pool.kind() == Pool.Kind.GPU)
                    .sorted(Comparator.comparingInt(PoolRow::index))
                    .forEach(pool -> rows.add(row(node, pool, state, loads)));
        }
    }

    private static Row row(NodeRow node, PoolRow pool, State state, List<GpuLoad> loads) {
        return new Row(
                node.name(),
                node.hardware().gpus().get(pool.index()),
                state.jobs().onNode(node.id()).stream()
                        .filter(job -> job.requireRun().grants().stream().anyMatch(grant -> grant.pool() == pool.id()))
                        .map(JobRecord::id)
                        .toList(),
                loads.stream()
                        .filter(load -> load.uuid().equals(pool.name()))
                        .findFirst()
                        .orElse(new GpuLoad(pool.name(), null, null, null)),
                pool.drain().isOn()
                        ? "drained: " + pool.drain().reason()
                        : node.status().reason());
    }

    public Stream<String> lines() {
        List<List<String>> table = Stream.concat(
                        Stream.of(HEADING), rows.stream().map(GpuListing::cells))
                .toList();
        int[] widths = new int[HEADING.size()];
        table.forEach(cells ->
                Arrays.setAll(widths, at -> Math.max(widths[at], cells.get(at).length())));
        return table.stream().map(cells -> {
            StringBuilder line = new StringBuilder();
            for (int at = 0; at < widths.length; at++) {
                line.append(cells.get(at))
                        .append(" ".repeat(widths[at] + 2 - cells.get(at).length()));
            }
            return Printable.line(line.toString()).stripTrailing() + "\n";
        });
    }

    /** By {@code host:index}. */
    public Stream<Map.Entry<String, Map<String, @Nullable Object>>> json() {
        return rows.stream().map(row -> {
            Map<String, @Nullable Object> keys = new LinkedHashMap<>();
            keys.put("host", row.host());
            keys.put("index", row.gpu().index());
            keys.put("uuid", row.gpu().uuid());
            keys.put("model", row.gpu().model());
            keys.put("memory_mb", row.gpu().memoryMb() == 0 ? null : row.gpu().memoryMb());
            keys.put("socket", row.gpu().socket());
            keys.put("links", row.gpu().links());
            keys.put("jobs", row.jobs());
            keys.put("busy", Figures.roundedOrNull(row.load().busy(), 2));
            keys.put("used_memory_mb", row.load().memoryMb());
            keys.put("watts", Figures.roundedOrNull(row.load().watts(), 0));
            keys.put("reason", row.reason());
            return Map.entry(row.host() + ":" + row.gpu().index(), keys);
        });
    }

    private static List<String> cells(Row row) {
        Double busy = row.load().busy();
        Long usedMb = row.load().memoryMb();
        Double watts = row.load().watts();
        long memoryMb = row.gpu().memoryMb();
        return List.of(
                row.host(),
                Integer.toString(row.gpu().index()),
                row.gpu().model(),
                row.jobs().isEmpty()
                        ? "-"
                        : row.jobs().stream().map(String::valueOf).collect(Collectors.joining(",")),
                busy == null ? "-" : Math.round(100 * busy) + "%",
                (usedMb == null ? "-" : Figures.memory(usedMb)) + (memoryMb == 0 ? "" : "/" + Figures.memory(memoryMb)),
                watts == null ? "-" : Math.round(watts) + "W",
                row.reason());
    }
}
