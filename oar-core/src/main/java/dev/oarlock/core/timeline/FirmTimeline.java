package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The timeline of jobs that are not best effort. It starts as a view of the running jobs, and copies a host's profile
 * only when something is planned there.
 */
public final class FirmTimeline extends Timeline {
    private final Occupancy occupancy;
    private final BitSet hosts;
    private final List<Downtime> closures;
    private final @Nullable Profile[] profiles;
    private final int[] versions;
    private BitSet withCores;
    private BitSet withGpus;
    private long freeCores;
    private long idleCores;
    private long idleGpu;

    /** A time during which some hosts offer nothing. */
    public record Downtime(Predicate<Node> covers, long start, long end) {}

    public FirmTimeline(Occupancy occupancy, BitSet hosts, List<Downtime> closures, long now) {
        super(occupancy.cluster(), now);
        this.occupancy = occupancy;
        this.hosts = hosts;
        this.closures = closures;
        profiles = new Profile[cluster().hostCount()];
        versions = new int[profiles.length];
        withCores = occupancy.withCores();
        withGpus = occupancy.withGpus();
        freeCores = occupancy.freeCores();
        idleCores = freeCores - occupancy.borrowedCores();
        idleGpu = occupancy.freeGpuThousandths() - occupancy.borrowedGpuThousandths();
    }

    public Occupancy occupancy() {
        return occupancy;
    }

    @Override
    public Profile free(int host) {
        Profile free = profiles[host];
        if (free == null) {
            free = unplanned(cluster().host(host));
            profiles[host] = free;
        }
        return free;
    }

    private Profile unplanned(Host host) {
        Profile running = occupancy.load(host.index()).freeAsOf(now());
        boolean asleep = host.availability() == Node.Availability.ASLEEP;
        boolean drained = cluster().withDrainedPools().get(host.index());
        if (!asleep && !drained && closures.isEmpty()) {
            return running;
        }
        Profile free = running.copy();
        if (asleep) {
            free.subtract(Profile.ALWAYS, now() + Math.max(1, host.node().wakeSeconds()), host.capacity());
        }
        if (drained) {
            long[] closed = new long[host.slots()];
            Arrays.setAll(closed, slot -> host.isDrained(slot) ? host.capacity(slot) : 0);
            free.subtract(Profile.ALWAYS, Profile.FOREVER, closed);
        }
        for (Downtime closure : closures) {
            if (host.isNode() && closure.covers.test(host.node())) {
                free.subtract(closure.start, closure.end, host.capacity());
            }
        }
        return free;
    }

    @Override
    int version(int host) {
        return versions[host];
    }

    @Override
    public void take(Host host, long start, long end, long[] amounts) {
        Profile free = toChange(host);
        boolean present = start <= now();
        if (present) {
            count(host, free, -1);
        }
        free.subtract(start, end, amounts);
        if (present) {
            count(host, free, 1);
        }
    }

    /** Takes amounts that vary over time. */
    void take(Host host, Profile amounts) {
        Profile free = toChange(host);
        count(host, free, -1);
        free.add(amounts, -1);
        count(host, free, 1);
    }

    private Profile toChange(Host host) {
        Profile free = versions[host.index()]++ == 0 ? free(host.index()).copy() : free(host.index());
        profiles[host.index()] = free;
        return free;
    }

    private void count(Host host, Profile free, int sign) {
        if (!host.isNode() || host.availability() != Node.Availability.UP) {
            return;
        }
        int step = free.stepAt(now());
        long[] borrowed = occupancy.borrowed(host.index());
        long cores = 0;
        for (int socket = 0; socket < host.sockets(); socket++) {
            cores += Math.max(0, free.value(step, socket));
            idleCores += sign * Math.max(0, free.value(step, socket) - (borrowed == null ? 0 : borrowed[socket]));
        }
        for (int slot = host.gpuSlot(0); slot < host.gpuSlot(host.gpus()); slot++) {
            idleGpu += sign * Math.max(0, free.value(step, slot) - (borrowed == null ? 0 : borrowed[slot]));
        }
        freeCores += sign * cores;
        if (sign < 0) {
            return;
        }
        if (cores == 0 && withCores.get(host.index())) {
            withCores = without(withCores, occupancy.withCores(), host);
        }
        if (withGpus.get(host.index()) && (cores == 0 || !hasGpu(host, free, step))) {
            withGpus = without(withGpus, occupancy.withGpus(), host);
        }
    }

    private static boolean hasGpu(Host host, Profile free, int step) {
        for (int gpu = 0; gpu < host.gpus(); gpu++) {
            if (free.value(step, host.gpuSlot(gpu)) > 0) {
                return true;
            }
        }
        return false;
    }

    @SuppressWarnings("ReferenceEquality") // The occupancy's own set is shared, and is copied at the first change.
    private static BitSet without(BitSet set, BitSet shared, Host host) {
        BitSet own = set == shared ? BitSet.valueOf(set.toLongArray()) : set;
        own.clear(host.index());
        return own;
    }

    @Override
    public BitSet hosts() {
        return hosts;
    }

    @Override
    public BitSet open(boolean gpus) {
        return gpus ? withGpus : withCores;
    }

    @Override
    public long mostCores() {
        return freeCores;
    }

    /** No more than this many cores are free now and not borrowed by best-effort jobs. */
    public long mostIdleCores() {
        return idleCores;
    }

    /** The cores and GPUs that no job has now, on the hosts that are up. */
    public Amounts idle() {
        return new Amounts(Math.max(0, idleCores), Math.max(0, idleGpu), 0);
    }
}
