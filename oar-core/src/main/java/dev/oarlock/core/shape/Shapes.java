package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds requests to a cluster, and remembers them for as long as only the states of its nodes change. Thread-safe. */
public final class Shapes {
    /** A request with more groups than this fits nowhere. */
    public static final int MOST_GROUPS = 256;

    private static final int MOST_REMEMBERED = 10_000;
    private static final Count ONE = Count.of(1);

    private final Cluster cluster;
    private final HoldBack holdBack;
    private final Map<List<Group>, Shape> shapes = new ConcurrentHashMap<>();
    private final Map<DemandKey, HostDemand> demands = new ConcurrentHashMap<>();
    private final Map<MatchKey, MatchingHosts> matches = new ConcurrentHashMap<>();
    private volatile Cluster lastServed;
    private volatile @Nullable Shapes withoutHoldBack;

    /** The first of the levels has no count that matters, unless the unit is a host. */
    private record DemandKey(
            Filter filter, boolean byHost, List<Level> levels, int coresPerHost, long memoryMb, long gpuMemoryMb) {}

    private record MatchKey(Filter filter, boolean byDevice) {}

    public Shapes(Cluster cluster) {
        this(cluster, cluster.holdBack());
    }

    private Shapes(Cluster cluster, HoldBack holdBack) {
        this.cluster = cluster;
        this.holdBack = holdBack;
        lastServed = cluster;
    }

    /** Whether the shapes made here hold for that cluster too. */
    @SuppressWarnings("ReferenceEquality") // The same cluster comes back in cycle after cycle.
    public boolean serves(Cluster other) {
        if (other != lastServed && !other.hasMakeUpOf(lastServed)) {
            return false;
        }
        lastServed = other;
        return true;
    }

    boolean holdsBack() {
        return holdBack.coresPerGpu() > 0 || holdBack.memoryMbPerGpu() > 0;
    }

    boolean hasOwnedNodes() {
        return !cluster.owners().isEmpty();
    }

    /** GPUs that are to be on one host stay so, even if a further condition leaves no host that has as many. */
    Group keptTogether(Group group) {
        Level first = group.levels().get(0);
        return first.property().equals(Level.GPU) && someHostHas(first.count(), group.filter())
                ? group.withLevels(Stream.concat(Stream.of(new Level(Level.HOST, ONE)), group.levels().stream())
                        .toList())
                : group;
    }

    Shapes withoutHoldBack() {
        Shapes plain = withoutHoldBack;
        if (plain == null) {
            plain = new Shapes(cluster, HoldBack.NONE);
            withoutHoldBack = plain;
        }
        return plain;
    }

    public Shape of(List<Group> groups) {
        return remembered(shapes, groups, unseen -> {
            List<Group> bound = groups.size() > MOST_GROUPS ? List.of() : groups;
            return new Shape(
                    this, cluster, bound, bound.stream().map(this::part).toList());
        });
    }

    /** Two threads may work out one value, so that neither ever waits for the other. */
    private static <K, V> V remembered(Map<K, V> known, K key, Function<K, V> make) {
        V value = known.get(key);
        if (value == null) {
            if (known.size() >= MOST_REMEMBERED) {
                known.clear();
            }
            value = make.apply(key);
            known.put(key, value);
        }
        return value;
    }

    private BoundGroup part(Group group) {
        int tokenSlot = cluster.tokenSlot(group.levels().get(0).property());
        if (tokenSlot >= 0) {
            return tokens(group.levels().get(0), tokenSlot);
        }
        List<Level> properties = new ArrayList<>();
        List<Level> levels = new ArrayList<>();
        Filter filter = group.filter();
        for (Level level : group.levels()) {
            if (List.of(Level.HOST, Level.CPU, Level.GPU, Level.CORE).contains(level.property())) {
                levels.add(level);
            } else if (levels.isEmpty()) {
                properties.add(level);
            } else {
                // Within a host, a property has one value at most.
                Filter isSet = new Filter.Not(new Filter.IsNull(new Term.Name(level.property())));
                filter = filter.and(level.count().amount() > 1 ? Filter.NEVER : isSet);
            }
        }
        implyHostLevel(levels, filter, group);
        Level unit = levels.get(0);
        boolean byHost = unit.property().equals(Level.HOST);
        if (byHost) {
            levels.remove(0);
        } else {
            levels.set(0, new Level(unit.property(), ONE));
        }
        DemandKey key = new DemandKey(
                filter, byHost, levels, group.coresPerHost(), group.memoryMbPerHost(), group.gpuMemoryMb());
        boolean elastic =
                group.levels().stream().anyMatch(level -> level.count().isElastic());
        return new BoundGroup(cluster, remembered(demands, key, this::demand), properties, unit.count(), elastic);
    }

    private void implyHostLevel(List<Level> levels, Filter filter, Group group) {
        if (levels.isEmpty()) {
            levels.add(new Level(Level.HOST, Count.ALL));
            return;
        }
        Level first = levels.get(0);
        if (first.property().equals(Level.HOST)) {
            return;
        }
        if (first.count().kind() == Count.Kind.ALL) {
            levels.add(0, new Level(Level.HOST, Count.ALL));
        } else if (first.count().kind() == Count.Kind.SHARE
                || (first.property().equals(Level.CPU) && group.coresPerHost() > 0)
                || (first.property().equals(Level.GPU) && someHostHas(first.count(), filter))) {
            levels.add(0, new Level(Level.HOST, ONE));
        }
    }

    private boolean someHostHas(Count gpus, Filter filter) {
        MatchingHosts passing = matches(filter, true);
        GpuSlice slice = new GpuSlice(Pool.WHOLE_GPU, 0, null, 0, 0, passing);
        return gpus.kind() == Count.Kind.EXACTLY
                && passing.hosts().stream().anyMatch(host -> slice.all(cluster.host(host)) >= gpus.amount());
    }

    private MatchingHosts matches(Filter filter, boolean byDevice) {
        return remembered(
                matches, new MatchKey(filter, byDevice), unseen -> MatchingHosts.of(cluster, filter, byDevice));
    }

    private BoundGroup tokens(Level level, int slot) {
        Host tokens = cluster.tokens();
        DemandKey key = new DemandKey(Filter.ALWAYS, false, List.of(new Level(level.property(), ONE)), 0, 0, 0);
        HostDemand demand = remembered(demands, key, unseen -> {
            BitSet only = new BitSet();
            only.set(tokens.index());
            return new HostDemand(cluster, only, new TokenSlice(slot), null, false);
        });
        Count count = level.count().kind() == Count.Kind.ALL
                ? Count.of((int) Math.max(1, Math.min(Integer.MAX_VALUE, tokens.capacity(slot))))
                : level.count();
        return new BoundGroup(cluster, demand, List.of(), count, count.isElastic());
    }

    private HostDemand demand(DemandKey key) {
        Count sockets = countOf(key, Level.CPU);
        Count devices = countOf(key, Level.GPU);
        Count cores = countOf(key, Level.CORE);
        MatchingHosts passing = matches(key.filter, devices != null);
        GpuSlice gpus = null;
        if (devices != null) {
            long share = devices.kind() == Count.Kind.SHARE ? devices.amount() : Pool.WHOLE_GPU;
            gpus = new GpuSlice(share, key.gpuMemoryMb, cores, key.coresPerHost, key.memoryMb, passing);
        }
        Count perHost = key.levels.isEmpty()
                ? Count.of(Math.max(1, key.coresPerHost))
                : key.levels.get(0).count();
        HostSlice slice;
        if (sockets != null) {
            Count coresEach = Objects.requireNonNullElse(cores, Count.ALL);
            Count gpusEach = Objects.requireNonNullElse(devices, ONE);
            slice = new SocketSlice(coresEach, key.coresPerHost, key.memoryMb, holdBack, gpus, gpusEach);
        } else if (gpus != null) {
            slice = gpus;
        } else if (cores != null || key.coresPerHost > 0) {
            slice = new CoreSlice(key.memoryMb, holdBack);
        } else {
            slice = new WholeHostSlice(key.memoryMb);
        }
        return new HostDemand(cluster, passing.hosts(), slice, key.byHost ? perHost : null, gpus != null);
    }

    private static @Nullable Count countOf(DemandKey key, String property) {
        return key.levels.stream()
                .filter(level -> level.property().equals(property))
                .map(Level::count)
                .findFirst()
                .orElse(null);
    }
}
