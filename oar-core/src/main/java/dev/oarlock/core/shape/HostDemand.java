package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.timeline.UnitCounter;
import java.util.BitSet;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a group asks of each of its hosts, without how many of them. The unit is a host if the group has that level,
 * and otherwise a socket, GPU, core or token. Groups that differ only in their number of units share one demand.
 */
public final class HostDemand implements UnitCounter {
    private final HostSlice slice;
    private final @Nullable Count perHost;
    private final boolean gpus;
    private final BitSet hosts = new BitSet();
    private final OptionalInt onlyHost;
    private final long mostUnits;
    private final Amounts unit;

    /** If the unit is a host, {@code perHost} is how many of the slice's units it gives. */
    HostDemand(Cluster cluster, BitSet matching, HostSlice slice, @Nullable Count perHost, boolean gpus) {
        this.slice = slice;
        this.perHost = perHost;
        this.gpus = gpus;
        long most = 0;
        Amounts least = null;
        for (int index = matching.nextSetBit(0); index >= 0; index = matching.nextSetBit(index + 1)) {
            Host host = cluster.host(index);
            long[] capacity = host.capacity();
            long units = units(host, capacity);
            if (units > 0) {
                hosts.set(index);
                most = Math.max(most, units);
                long[] taken = new long[host.slots()];
                slice.take(host, capacity, perHost == null ? 1 : wanted(host, capacity), true, taken);
                least = least == null ? host.amountsIn(taken) : least.min(host.amountsIn(taken));
            }
        }
        onlyHost = hosts.cardinality() == 1 ? OptionalInt.of(hosts.nextSetBit(0)) : OptionalInt.empty();
        mostUnits = most;
        unit = least == null ? Amounts.NONE : least;
    }

    @Override
    public long units(Host host, long[] free) {
        if (perHost == null) {
            return slice.most(host, free);
        }
        return slice.gives(host, free, wanted(host, free)) ? 1 : 0;
    }

    private long wanted(Host host, long[] free) {
        Count count = Objects.requireNonNull(perHost);
        return switch (count.kind()) {
            case EXACTLY -> count.amount();
            case SHARE -> 1;
            case ALL -> HostSlice.resolve(count, 0, slice.all(host));
            case BEST, BESTHALF -> HostSlice.resolve(count, slice.most(host, free), 0);
        };
    }

    long[] take(Host host, long[] free, long units, boolean rough) {
        long[] taken = new long[host.slots()];
        slice.take(host, free, perHost == null ? units : wanted(host, free), rough, taken);
        return taken;
    }

    /** Those that pass the filter and could give a unit if they were empty. Must not be changed. */
    public BitSet hosts() {
        return hosts;
    }

    /** The index of the host if there is just one. */
    public OptionalInt onlyHost() {
        return onlyHost;
    }

    public boolean needsGpus() {
        return gpus;
    }

    /** The most that any one host can give. */
    long mostUnits() {
        return mostUnits;
    }

    /** The least that one unit takes of an empty host. */
    Amounts unit() {
        return unit;
    }
}
