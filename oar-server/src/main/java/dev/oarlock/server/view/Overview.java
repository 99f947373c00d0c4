package dev.oarlock.server.view;

import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.cluster.Pool;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The cluster at a glance, for the web page, the metrics and {@code oar top}. Null stands for what is not measured. */
public record Overview(long now, Totals totals, List<NodeUse> nodes, List<QueueView> queues) {
    /** The capacities are those of the nodes that are Alive. */
    public record Totals(
            int nodes,
            int nodesUp,
            long cores,
            long allocatedCores,
            @Nullable Double busyCores,
            long gpus,
            double allocatedGpus,
            @Nullable Double busyGpus,
            int running,
            int waiting) {}

    /** A node, and the jobs that hold any of it. The reason is why it takes no new ones, or empty. */
    public record NodeUse(
            String name,
            String state,
            String reason,
            int cores,
            long allocatedCores,
            @Nullable Double busyCores,
            long memoryMb,
            long allocatedMemoryMb,
            @Nullable Long usedMemoryMb,
            List<GpuUse> gpus,
            List<Long> jobs) {}

    /** A device. What is allocated and what is busy both go from 0 to 1. */
    public record GpuUse(
            int index,
            String model,
            double allocated,
            @Nullable Double busy,
            @Nullable Long usedMemoryMb,
            @Nullable Double watts,
            String drained,
            List<Long> jobs) {}

    public static Overview of(ClusterView cluster, long now) {
        List<NodeUse> nodes = cluster.nodes().stream()
                .sorted(Comparator.comparing(NodeView::name, Overview::compareNames))
                .map(Overview::node)
                .toList();
        List<QueueView> queues = cluster.queues();
        return new Overview(now, totals(nodes, queues), nodes, queues);
    }

    private static NodeUse node(NodeView node) {
        Optional<NodeLoad> load = node.load();
        return new NodeUse(
                node.name(),
                node.state(),
                node.reason(),
                node.hardware().cores(),
                node.held(Pool.Kind.CORES),
                load.map(use -> rounded(use.cores())).orElse(null),
                node.hardware().memoryMb(),
                node.held(Pool.Kind.MEMORY),
                load.map(NodeLoad::memoryMb).orElse(null),
                node.gpus().stream().map(Overview::gpu).toList(),
                node.jobs());
    }

    private static GpuUse gpu(NodeView.Gpu gpu) {
        Double busy = gpu.load().busy();
        Double watts = gpu.load().watts();
        return new GpuUse(
                gpu.index(),
                gpu.device().model(),
                (double) gpu.held() / Pool.WHOLE_GPU,
                busy == null ? null : rounded(busy),
                gpu.load().memoryMb(),
                watts == null ? null : rounded(watts),
                gpu.drained(),
                gpu.jobs());
    }

    /** Puts node2 before node10. */
    static int compareNames(String one, String other) {
        int common = Math.max(0, Arrays.mismatch(one.toCharArray(), other.toCharArray()));
        int longer = Integer.compare(digitsFrom(one, common), digitsFrom(other, common));
        return longer != 0 ? longer : one.compareTo(other);
    }

    private static int digitsFrom(String name, int start) {
        int end = start;
        while (end < name.length() && Character.isDigit(name.charAt(end))) {
            end++;
        }
        return end - start;
    }

    private static Totals totals(List<NodeUse> nodes, List<QueueView> queues) {
        List<NodeUse> up =
                nodes.stream().filter(node -> node.state().equals("Alive")).toList();
        List<GpuUse> gpus = up.stream().flatMap(node -> node.gpus().stream()).toList();
        return new Totals(
                nodes.size(),
                up.size(),
                up.stream().mapToLong(NodeUse::cores).sum(),
                up.stream().mapToLong(NodeUse::allocatedCores).sum(),
                sumOfKnown(up, NodeUse::busyCores),
                gpus.size(),
                rounded(gpus.stream().mapToDouble(GpuUse::allocated).sum()),
                sumOfKnown(gpus, GpuUse::busy),
                queues.stream().mapToInt(QueueView::running).sum(),
                queues.stream().mapToInt(QueueView::waiting).sum());
    }

    private static <T> @Nullable Double sumOfKnown(List<T> things, Function<T, @Nullable Double> measure) {
        Double sum = null;
        for (T thing : things) {
            Double value = measure.apply(thing);
            if (value != null) {
                sum = sum == null ? value : rounded(sum + value);
            }
        }
        return sum;
    }

    private static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }
}
