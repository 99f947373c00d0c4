package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What running jobs hold of a cluster, or of a container. Immutable: a changed copy shares all but one small chunk of
 * the hosts. It also keeps the totals and sets that let a cycle pass over full hosts without looking at them.
 */
public final class Occupancy {
    private static final int CHUNK = 128;

    private final Cluster cluster;
    private final HostOccupancy[][] chunks;
    private BitSet withCores;
    private BitSet withGpus;
    private long freeCores;
    private long freeGpu;
    private long borrowedCores;
    private long borrowedGpu;

    private Occupancy(Cluster cluster, IntFunction<HostOccupancy> loads, BitSet hosts) {
        this.cluster = cluster;
        chunks = new HostOccupancy[(cluster.hostCount() + CHUNK - 1) / CHUNK][];
        withCores = new BitSet();
        withGpus = new BitSet();
        for (int host = hosts.nextSetBit(0); host >= 0; host = hosts.nextSetBit(host + 1)) {
            if (chunks[host / CHUNK] == null) {
                chunks[host / CHUNK] = new HostOccupancy[Math.min(CHUNK, cluster.hostCount())];
            }
            HostOccupancy load = loads.apply(host);
            chunks[host / CHUNK][host % CHUNK] = load;
            count(cluster.host(host), load, 1);
            withCores.set(host, hasCores(cluster.host(host), load));
            withGpus.set(host, hasGpus(cluster.host(host), load));
        }
    }

    private Occupancy(Occupancy before, Host host, HostOccupancy load) {
        int index = host.index();
        cluster = before.cluster;
        chunks = before.chunks.clone();
        chunks[index / CHUNK] = chunks[index / CHUNK].clone();
        chunks[index / CHUNK][index % CHUNK] = load;
        freeCores = before.freeCores;
        freeGpu = before.freeGpu;
        borrowedCores = before.borrowedCores;
        borrowedGpu = before.borrowedGpu;
        count(host, before.load(index), -1);
        count(host, load, 1);
        withCores = changed(before.withCores, index, hasCores(host, load));
        withGpus = changed(before.withGpus, index, hasGpus(host, load));
    }

    public static Occupancy empty(Cluster cluster) {
        return new Occupancy(
                cluster, host -> new HostOccupancy(cluster.host(host).capacity()), allHosts(cluster));
    }

    /** The empty inside of an allocation. Only its hosts may be read or changed. */
    public static Occupancy inside(Cluster cluster, Map<Host, long[]> vectors, BitSet hosts) {
        return new Occupancy(
                cluster, host -> new HostOccupancy(Objects.requireNonNull(vectors.get(cluster.host(host)))), hosts);
    }

    /** The same jobs on a cluster of the same layout, whose nodes may be in other states. */
    public Occupancy on(Cluster changed) {
        return new Occupancy(changed, this::load, allHosts(changed));
    }

    private static BitSet allHosts(Cluster cluster) {
        BitSet all = new BitSet();
        all.set(0, cluster.hostCount());
        return all;
    }

    public Occupancy with(Host host, Hold hold) {
        return new Occupancy(this, host, load(host.index()).with(hold));
    }

    public Occupancy without(Host host, long job) {
        return new Occupancy(this, host, load(host.index()).without(job));
    }

    private void count(Host host, HostOccupancy load, int sign) {
        if (host.availability() == Node.Availability.UP) {
            freeCores += sign * load.freeIn(0, host.sockets());
            freeGpu += sign * load.freeIn(host.gpuSlot(0), host.gpuSlot(host.gpus()));
            long[] borrowed = load.borrowed();
            borrowedCores += borrowed == null ? 0 : sign * host.coresIn(borrowed);
            borrowedGpu += borrowed == null ? 0 : sign * host.gpuIn(borrowed);
        }
    }

    private static boolean hasCores(Host host, HostOccupancy load) {
        return host.availability() == Node.Availability.UP && (!host.isNode() || load.freeIn(0, host.sockets()) > 0);
    }

    private static boolean hasGpus(Host host, HostOccupancy load) {
        return hasCores(host, load) && load.freeIn(host.gpuSlot(0), host.gpuSlot(host.gpus())) > 0;
    }

    private static BitSet changed(BitSet set, int host, boolean member) {
        if (set.get(host) == member) {
            return set;
        }
        BitSet copy = BitSet.valueOf(set.toLongArray());
        copy.set(host, member);
        return copy;
    }

    HostOccupancy load(int host) {
        return chunks[host / CHUNK][host % CHUNK];
    }

    public List<Hold> holds(int host) {
        return load(host).holds();
    }

    /** What best-effort jobs have of a host, or null if nothing. Must not be changed. */
    public long @Nullable [] borrowed(int host) {
        return load(host).borrowed();
    }

    Cluster cluster() {
        return cluster;
    }

    BitSet withCores() {
        return withCores;
    }

    BitSet withGpus() {
        return withGpus;
    }

    /** On the hosts that are up. What best-effort jobs have borrowed counts as free. */
    public long freeCores() {
        return freeCores;
    }

    public long freeGpuThousandths() {
        return freeGpu;
    }

    public long borrowedCores() {
        return borrowedCores;
    }

    long borrowedGpuThousandths() {
        return borrowedGpu;
    }
}
