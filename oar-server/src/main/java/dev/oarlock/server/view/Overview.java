package dev.oarlock.server.view;

import dev.oarlock.core.cluster.Pool;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The cluster at a glance, for the web page, the metrics and {@code oar top}. Null stands for what is not measured. */
public record Overview(long now, Totals totals, List<NodeView> nodes, List<QueueView> queues) {
    /** The capacities are those of the nodes that are Alive, less what is drained and held by no job. */
    public record Totals(
            int nodes,
            int nodesUp,
            int nodesDrained,
            long cores,
            long allocatedCores,
            @Nullable Double busyCores,
            long gpus,
            double allocatedGpus,
            @Nullable Double busyGpus,
            int running,
            int waiting) {}

    public static Overview of(ClusterView cluster, long now) {
        List<NodeView> nodes = cluster.nodes().stream()
                .sorted(Comparator.comparing(NodeView::name, Overview::compareNames))
                .toList();
        List<QueueView> queues = cluster.queues();
        return new Overview(now, totals(nodes, queues), nodes, queues);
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

    private static Totals totals(List<NodeView> nodes, List<QueueView> queues) {
        List<NodeView> up =
                nodes.stream().filter(node -> node.state().equals("Alive")).toList();
        List<NodeView.GpuView> gpus = up.stream()
                .flatMap(node -> node.gpus().stream()
                        .filter(gpu -> gpu.held() > 0
                                || (!node.isDrained() && gpu.drained().isEmpty())))
                .toList();
        int drained = (int) up.stream().filter(NodeView::isDrained).count();
        return new Totals(
                nodes.size(),
                up.size() - drained,
                drained,
                up.stream()
                        .mapToLong(node -> node.isDrained() ? node.held(Pool.Kind.CORES) : node.cores())
                        .sum(),
                up.stream().mapToLong(node -> node.held(Pool.Kind.CORES)).sum(),
                sumOfKnown(up, NodeView::busyCores),
                gpus.size(),
                NodeView.rounded(
                        gpus.stream().mapToDouble(NodeView.GpuView::allocated).sum()),
                sumOfKnown(gpus, NodeView.GpuView::busy),
                queues.stream().mapToInt(QueueView::running).sum(),
                queues.stream().mapToInt(QueueView::waiting).sum());
    }

    private static <T> @Nullable Double sumOfKnown(List<T> things, Function<T, @Nullable Double> measure) {
        Double sum = null;
        for (T thing : things) {
            Double value = measure.apply(thing);
            if (value != null) {
                sum = sum == null ? value : NodeView.rounded(sum + value);
            }
        }
        return sum;
    }
}
