package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.request.Count;

/**
 * How one group of a request takes resources from a single host. It counts in units of the group's outermost level
 * within the host: sockets, GPUs or cores.
 */
abstract class HostSlice {
    private final long memoryMb;
    private final HoldBack holdBack;

    /** With no memory given, it follows the cores. */
    HostSlice(long memoryMb, HoldBack holdBack) {
        this.memoryMb = memoryMb;
        this.holdBack = holdBack;
    }

    /** The most units that a host can give. */
    abstract long most(Host host, long[] free);

    /** What {@code ALL} means on a host. */
    abstract long all(Host host);

    /**
     * Fills in a vector of zeros with units that the host can give.
     *
     * @param rough only the totals matter, so no time is to be spent on choosing devices
     */
    abstract void take(Host host, long[] free, long units, boolean rough, long[] into);

    boolean gives(Host host, long[] free, long units) {
        return most(host, free) >= units;
    }

    /** The most cores that can be taken, given the memory that goes with them and what idle GPUs hold back. */
    final long coreRoom(Host host, long[] free) {
        long cores = host.coresIn(free);
        long memory = free[host.memorySlot()];
        if (host.gpus() > 0 && (holdBack.coresPerGpu() > 0 || holdBack.memoryMbPerGpu() > 0)) {
            int idle = host.idleGpusIn(free);
            cores = Math.max(0, cores - (long) idle * holdBack.coresPerGpu());
            memory -= idle * holdBack.memoryMbPerGpu();
        }
        if (memoryMb > 0) {
            return memory >= memoryMb ? cores : 0;
        }
        long capacity = host.capacity(host.memorySlot());
        if (capacity == 0 || memory * host.cores() >= cores * capacity) {
            return cores;
        }
        return memory < 0 ? 0 : Math.min(cores, ((memory + 1) * host.cores() - 1) / capacity);
    }

    final void takeMemory(Host host, long[] into) {
        int slot = host.memorySlot();
        into[slot] = memoryMb > 0 ? memoryMb : host.capacity(slot) * host.coresIn(into) / host.cores();
    }

    /** Adds cores on as few sockets as will do, and on the fullest socket that holds the last of them. */
    static void takeCores(Host host, long[] free, long cores, long[] into) {
        for (long left = cores; left > 0; ) {
            int best = 0;
            for (int socket = 1; socket < host.sockets(); socket++) {
                long room = free[socket] - into[socket];
                long bestRoom = free[best] - into[best];
                if (bestRoom >= left ? room >= left && room < bestRoom : room > bestRoom) {
                    best = socket;
                }
            }
            long taken = Math.min(left, free[best] - into[best]);
            if (taken <= 0) {
                throw new IllegalStateException(host.node().name() + " has fewer than " + cores + " free cores");
            }
            into[best] += taken;
            left -= taken;
        }
    }

    /** How many to take of so many that can be had, out of so many in all. More than can be had means failure. */
    static long resolve(Count count, long available, long all) {
        return switch (count.kind()) {
            case EXACTLY -> count.amount();
            case SHARE -> 1;
            case ALL -> Math.max(1, all);
            case BEST -> Math.max(1, available);
            case BESTHALF -> Math.max(1, available / 2);
        };
    }
}
