package dev.oarlock.cli.nodes;

import dev.oarlock.cli.usage.NodeLoadText;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.wire.relay.Printable;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One line for each node: what it has, and how much of that jobs hold. */
final class NodeSummary {
    private NodeSummary() {}

    static Stream<String> lines(List<NodeView> nodes) {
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
                        nodes.stream().map(node -> line(layout, node)))
                .map(line -> Printable.line(line).stripTrailing() + "\n");
    }

    private static String line(String layout, NodeView node) {
        Hardware hardware = node.hardware();
        long freeCores = node.takesJobs()
                ? node.resources().filter(core -> core.jobs().isEmpty()).count()
                : 0;
        Stream<String> models =
                hardware.gpus().stream().map(Hardware.Gpu::model).distinct();
        return String.format(
                Locale.ROOT,
                layout,
                node.name(),
                node.state(),
                node.jobs().size(),
                freeCores + "/" + hardware.cores(),
                node.free(Pool.Kind.MEMORY) / 1024 + "/" + hardware.memoryMb() / 1024,
                hardware.gpus().isEmpty()
                        ? "-"
                        : GpuCounts.of(node.free(Pool.Kind.GPU)) + "/"
                                + hardware.gpus().size(),
                node.load().map(NodeLoadText::brief).orElse("-"),
                Stream.of(
                                models,
                                Stream.ofNullable(node.properties().get(Node.OWNED_BY))
                                        .map("owned by "::concat),
                                node.troubles())
                        .flatMap(notes -> notes)
                        .collect(Collectors.joining("; ")));
    }
}
