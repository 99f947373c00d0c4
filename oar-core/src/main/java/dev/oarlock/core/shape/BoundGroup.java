package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Level;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One group of a request, bound to a cluster. Its property levels, such as racks, make a tree of sets of hosts, and
 * each leaf must give so many units of a {@link HostDemand}.
 */
public final class BoundGroup {
    private final HostDemand demand;
    private final List<Count> counts;
    private final HostSubset root;
    private final boolean elastic;

    /** The hosts that share a value of each level so far, and how the next level divides them. */
    record HostSubset(BitSet hosts, List<HostSubset> branches) {}

    /** The properties are the levels above the demand's unit, of which each innermost value gives {@code units}. */
    BoundGroup(Cluster cluster, HostDemand demand, List<Level> properties, Count units, boolean elastic) {
        this.demand = demand;
        this.elastic = elastic;
        counts = Stream.concat(properties.stream().map(Level::count), Stream.of(units))
                .toList();
        root = branch(cluster, demand.hosts(), properties);
    }

    private static HostSubset branch(Cluster cluster, BitSet hosts, List<Level> properties) {
        if (properties.isEmpty()) {
            return new HostSubset(hosts, List.of());
        }
        Map<String, BitSet> byValue = new LinkedHashMap<>();
        hosts.stream().forEach(host -> {
            String value = cluster.host(host).node().property(properties.get(0).property());
            if (value != null) {
                byValue.computeIfAbsent(value.toLowerCase(Locale.ROOT), unseen -> new BitSet())
                        .set(host);
            }
        });
        List<Level> inner = properties.subList(1, properties.size());
        return new HostSubset(
                hosts,
                byValue.values().stream()
                        .map(own -> branch(cluster, own, inner))
                        .toList());
    }

    public HostDemand demand() {
        return demand;
    }

    HostSubset root() {
        return root;
    }

    Count count(int depth) {
        return counts.get(depth);
    }

    boolean isLeaf(int depth) {
        return depth == counts.size() - 1;
    }

    /** Whether it takes more when more is free. */
    boolean isElastic() {
        return elastic;
    }

    /** Whether any hosts with enough units between them will do. */
    boolean isPlain() {
        return counts.size() == 1 && counts.get(0).kind() == Count.Kind.EXACTLY;
    }

    /** The fewest units that it can take, where {@code ALL} means all among these hosts. */
    public long fewestUnits(BitSet universe) {
        return fewest(root, 0, universe);
    }

    private long fewest(HostSubset branch, int depth, BitSet universe) {
        Count count = counts.get(depth);
        if (isLeaf(depth)) {
            return HostSlice.resolve(count, 1, count.kind() == Count.Kind.ALL ? common(branch.hosts, universe) : 0);
        }
        long[] each = branch.branches.stream()
                .filter(inner -> inner.hosts.intersects(universe))
                .mapToLong(inner -> fewest(inner, depth + 1, universe))
                .sorted()
                .toArray();
        return Math.max(
                1,
                Arrays.stream(each)
                        .limit(HostSlice.resolve(count, 1, each.length))
                        .sum());
    }

    static long common(BitSet some, BitSet others) {
        return some.stream().filter(others::get).count();
    }
}
