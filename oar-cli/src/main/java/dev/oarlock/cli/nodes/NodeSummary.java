package dev.oarlock.cli.nodes;

import dev.oarlock.cli.usage.NodeUse;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.State;
import dev.oarlock.server.usage.Utilisation;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.Resource;
import dev.oarlock.wire.relay.Printable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One line for each node: what it has, and how much of that jobs hold. */
final class NodeSummary {
    private NodeSummary() {}

    static Stream<String> lines(List<NodeRow> nodes, State state, Utilisation utilisation) {
        int width = Math.max(
                4, nodes.stream().mapToInt(node -> node.name().length()).max().orElse(0));
        String layout = "%-" + width + "s  %-9s %4s %10s %14s %9s %16s  %s";
        return Stream.concat(
                        Stream.of(String.format(
                                Locale.ROOT,
                                layout,
                                "Host",
                                "State",
                                "Jobs",
                                "Free cores",
                                "Free memory GB",
                                "Free GPUs",
                                "Busy cores/GPUs",
                                "Notes")),
                        nodes.stream().map(node -> line(layout, node, state, utilisation)))
                .map(line -> Printable.line(line).stripTrailing() + "\n");
    }

    private static String line(String layout, NodeRow node, State state, Utilisation utilisation) {
        Hardware hardware = node.hardware();
        List<JobRecord> jobs = state.jobs().onNode(node.id());
        long freeCores = Resource.of(node, state).stream()
                .filter(core -> core.jobs().isEmpty())
                .count();
        // An inner job's share is already counted in its container's.
        Map<Integer, Long> held = jobs.stream()
                .map(JobRecord::requireRun)
                .filter(run -> run.parent() == null)
                .flatMap(run -> run.grants().stream())
                .collect(Collectors.groupingBy(Run.Grant::pool, Collectors.summingLong(Run.Grant::amount)));
        List<PoolRow> pools = state.nodes().poolsOf(node.id());
        return String.format(
                Locale.ROOT,
                layout,
                node.name(),
                node.status().state(),
                jobs.size(),
                freeCores + "/" + hardware.cores(),
                free(pools, Pool.Kind.MEMORY, held) / 1024 + "/" + hardware.memoryMb() / 1024,
                hardware.gpus().isEmpty()
                        ? "-"
                        : GpuCounts.of(free(pools, Pool.Kind.GPU, held)) + "/"
                                + hardware.gpus().size(),
                utilisation.load(node).map(NodeUse::brief).orElse("-"),
                notes(node, pools));
    }

    private static long free(List<PoolRow> pools, Pool.Kind kind, Map<Integer, Long> held) {
        return pools.stream()
                .filter(pool -> pool.kind() == kind && !pool.drain().isOn())
                .mapToLong(pool -> Math.max(0, pool.capacity() - held.getOrDefault(pool.id(), 0L)))
                .sum();
    }

    private static String notes(NodeRow node, List<PoolRow> pools) {
        return Stream.concat(
                        node.hardware().gpus().stream().map(Hardware.Gpu::model).distinct(), troubles(node, pools))
                .collect(Collectors.joining("; "));
    }

    /** Why the node, or one of its GPUs, takes no new jobs. */
    static Stream<String> troubles(NodeRow node, List<PoolRow> pools) {
        return Stream.concat(
                Stream.of(node.status().reason()).filter(reason -> !reason.isEmpty()),
                pools.stream()
                        .filter(pool -> pool.drain().isOn())
                        .map(pool -> "GPU " + pool.index() + " drained: "
                                + pool.drain().reason()));
    }
}
