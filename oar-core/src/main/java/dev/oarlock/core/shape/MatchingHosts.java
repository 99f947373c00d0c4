package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.filter.Filter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The hosts that pass a filter.
 *
 * @param barredGpus for each host whose devices are not all alike, those that fail it
 */
record MatchingHosts(BitSet hosts, Map<Integer, BitSet> barredGpus) {
    /** With {@code byDevice}, a host passes if one of its GPUs does. */
    static MatchingHosts of(Cluster cluster, Filter filter, boolean byDevice) {
        Set<String> read = filter.properties();
        boolean differs = byDevice && (read.contains("gpu_model") || read.contains("gpu_mem"));
        MatchingHosts matches = new MatchingHosts(new BitSet(), new HashMap<>());
        // Most hosts are alike in what a filter reads, so even a very long one is worked out only a few times.
        Map<List<@Nullable String>, Boolean> verdicts = new HashMap<>();
        Predicate<Function<String, @Nullable String>> passes = values -> {
            List<@Nullable String> key = new ArrayList<>(read.size());
            read.forEach(name -> key.add(values.apply(name)));
            return verdicts.computeIfAbsent(key, unseen -> filter.matches(values));
        };
        cluster.existing().stream().mapToObj(cluster::host).filter(Host::isNode).forEach(host -> {
            boolean passed = differs ? matches.bar(host, passes) : read.isEmpty() && filter.equals(Filter.ALWAYS);
            matches.hosts.set(host.index(), passed || (!differs && passes.test(host.node()::property)));
        });
        return matches;
    }

    private boolean bar(Host host, Predicate<Function<String, @Nullable String>> passes) {
        BitSet barred = new BitSet();
        for (int gpu = 0; gpu < host.gpus(); gpu++) {
            Hardware.Gpu device = host.device(gpu);
            barred.set(gpu, device == null || !passes.test(name -> host.node().property(name, device)));
        }
        boolean some = barred.cardinality() < host.gpus();
        if (some && !barred.isEmpty()) {
            barredGpus.put(host.index(), barred);
        }
        return some;
    }

    boolean gpu(Host host, int gpu) {
        BitSet barred = barredGpus.isEmpty() ? null : barredGpus.get(host.index());
        return barred == null || !barred.get(gpu);
    }
}
