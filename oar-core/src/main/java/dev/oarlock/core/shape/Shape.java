package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A request without its walltime, bound to a cluster's hosts so that it can be fitted quickly. Immutable but for its
 * caches, and shared between threads.
 */
public final class Shape {
    private final Shapes shapes;
    private final List<Group> groups;
    private final List<BoundGroup> parts;
    private final Amounts size;
    private final long fewestCores;
    private final boolean elastic;
    private final boolean possible;
    private final Map<Filter, Shape> narrowed = new ConcurrentHashMap<>(0);
    private volatile @Nullable InServiceFit inService;

    private record InServiceFit(BitSet hosts, List<Pool> pools, boolean fits) {}

    Shape(Shapes shapes, Cluster cluster, List<Group> groups, List<BoundGroup> parts) {
        this.shapes = shapes;
        this.groups = groups;
        this.parts = parts;
        Amounts total = Amounts.NONE;
        long cores = 0;
        boolean stretches = false;
        for (int at = 0; at < parts.size(); at++) {
            BoundGroup part = parts.get(at);
            Amounts unit = part.demand().unit();
            long units = part.fewestUnits(cluster.existing());
            Amounts own = part.isElastic() ? new Amounts(Math.min(1, unit.cores()), 0, 0) : unit.times(units);
            total = total.plus(part.isElastic() ? own : perHostTotals(groups.get(at), part, own, units));
            cores += part.isPlain() && !part.isElastic() ? units * Math.min(unit.cores(), coresEach(at)) : 0;
            stretches |= part.isElastic();
        }
        size = total;
        fewestCores = Math.max(1, cores);
        elastic = stretches;
        possible = total.cores() > 0
                && GroupFitter.fit(parts, cluster, Room.empty(cluster.existing(), false), Preference.ANY) != null;
    }

    /** A total for each host counts once for all the units that the host gives. */
    private static Amounts perHostTotals(Group group, BoundGroup part, Amounts own, long units) {
        long most = Math.max(1, part.demand().mostUnits());
        long hosts = (units + most - 1) / most;
        Amounts unit = part.demand().unit();
        return new Amounts(
                group.coresPerHost() > 0 ? hosts * unit.cores() : own.cores(),
                own.gpuThousandths(),
                group.memoryMbPerHost() > 0 ? hosts * unit.memoryMb() : own.memoryMb());
    }

    /** Several GPUs of one host may have fewer cores than GPUs between them. */
    private long coresEach(int part) {
        HostDemand demand = parts.get(part).demand();
        return demand.needsGpus() && demand.mostUnits() > 1 ? 0 : Long.MAX_VALUE;
    }

    public List<Group> groups() {
        return groups;
    }

    /** One for each group, in their order. */
    public List<BoundGroup> parts() {
        return parts;
    }

    /** About the least that it takes, on the hosts that suit it. */
    public Amounts size() {
        return size;
    }

    /** It cannot fit where fewer cores are free. */
    public long fewestCores() {
        return fewestCores;
    }

    /** Whether it takes more when more is free. */
    public boolean isElastic() {
        return elastic;
    }

    /** The same shape, with this number in the place of each BEST and BESTHALF. */
    public Shape fixedAt(long count) {
        Count fixed = Count.of(Math.toIntExact(count));
        return shapes.of(groups.stream().map(group -> group.fixedAt(fixed)).toList());
    }

    /** The same shape on fewer hosts. */
    public Shape where(Filter condition) {
        return narrowed.computeIfAbsent(
                condition,
                unseen -> shapes.of(groups.stream()
                        .map(group -> shapes.keptTogether(group).where(condition))
                        .toList()));
    }

    /** The same shape on the hosts that a project's jobs may have for good. */
    public Shape openTo(String project) {
        return shapes.hasOwnedNodes() ? where(HostFilters.openTo(project)) : this;
    }

    /** Whether it gets as much on fewer hosts as on all, unlike one that asks for ALL or BEST. */
    public boolean isOfFixedSize() {
        return !elastic
                && groups.stream()
                        .allMatch(group -> group.levels().stream()
                                .allMatch(level -> level.count().kind() != Count.Kind.ALL
                                        || (level.property().equals(Level.CORE)
                                                && group.levels().size() > 1)));
    }

    /** Whether it is one group for which any hosts with enough units between them will do. */
    public boolean isPlain() {
        return parts.size() == 1 && parts.get(0).isPlain();
    }

    /** Whether it fits the empty cluster, nodes that are down included. */
    public boolean isPossible() {
        return possible;
    }

    /** Whether it fits the empty cluster without the nodes that are down and the pools that are drained. */
    @SuppressWarnings("ReferenceEquality") // A cluster's own sets stand for it, without keeping it in memory.
    public boolean isInService(Cluster cluster) {
        if (!possible || cluster.isAllInService()) {
            return possible;
        }
        InServiceFit known = inService;
        if (known == null || known.hosts != cluster.inService() || known.pools != cluster.pools()) {
            Room room = Room.empty(cluster.inService(), cluster.existing(), true);
            known = new InServiceFit(cluster.inService(), cluster.pools(), fit(cluster, room, Preference.ANY) != null);
            inService = known;
        }
        return known.fits;
    }

    /** The same shape where nothing is held back for idle GPUs, as within a container. */
    public Shape withoutHoldBack() {
        return shapes.holdsBack() ? shapes.withoutHoldBack().of(groups) : this;
    }

    /** Null if it does not fit. The cluster may differ from the one it was bound to only in which nodes are up. */
    public @Nullable Fit fit(Cluster cluster, Room room, Preference preference) {
        return possible ? GroupFitter.fit(parts, cluster, room, preference) : null;
    }

    /** What one group would take of a room if it were alone, or null if it does not fit. */
    public @Nullable Fit fitAlone(int group, Cluster cluster, Room room) {
        return GroupFitter.fit(parts.subList(group, group + 1), cluster, room, Preference.ANY);
    }
}
