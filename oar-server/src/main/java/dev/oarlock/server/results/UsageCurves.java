package dev.oarlock.server.results;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A run's use over time, summed over its nodes. The lists are of one length, and null stands for "not measured". */
public record UsageCurves(
        List<Long> times,
        List<@Nullable Double> busyCores,
        List<@Nullable Double> memoryMb,
        List<@Nullable Double> busyGpus,
        List<@Nullable Double> gpuMemoryMb,
        List<@Nullable Double> gpuWatts) {
    /** What one node used around one moment. */
    public record NodePoint(
            long moment,
            int nodeId,
            @Nullable Double busyCores,
            @Nullable Double memoryMb,
            @Nullable Double busyGpus,
            @Nullable Double gpuMemoryMb,
            @Nullable Double gpuWatts) {}

    /** From points in the order of time. Nodes report at different moments, so each counts with the last that it said. */
    public static UsageCurves of(List<NodePoint> points) {
        Map<Integer, NodePoint> latest = new HashMap<>();
        Map<Long, List<NodePoint>> moments = new LinkedHashMap<>();
        for (NodePoint point : points) {
            latest.put(point.nodeId(), point);
            moments.put(point.moment(), List.copyOf(latest.values()));
        }
        return new UsageCurves(
                List.copyOf(moments.keySet()),
                sums(moments, NodePoint::busyCores),
                sums(moments, NodePoint::memoryMb),
                sums(moments, NodePoint::busyGpus),
                sums(moments, NodePoint::gpuMemoryMb),
                sums(moments, NodePoint::gpuWatts));
    }

    private static List<@Nullable Double> sums(
            Map<Long, List<NodePoint>> moments, Function<NodePoint, @Nullable Double> figure) {
        return moments.values().stream()
                .map(nodes -> nodes.stream()
                        .map(figure)
                        .filter(Objects::nonNull)
                        .reduce(Double::sum)
                        .orElse(null))
                .toList();
    }
}
