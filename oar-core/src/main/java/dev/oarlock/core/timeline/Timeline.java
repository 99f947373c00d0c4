package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import java.util.BitSet;

/**
 * What is free on each host from the present on, while one plan is being made. Resources are only ever taken from it,
 * so whatever was found not to fit never fits later, and searches may remember that.
 */
public abstract class Timeline {
    private final Cluster cluster;
    private final long now;

    Timeline(Cluster cluster, long now) {
        this.cluster = cluster;
        this.now = now;
    }

    public final Cluster cluster() {
        return cluster;
    }

    public final long now() {
        return now;
    }

    /** Must not be changed. A slot is below zero where more is promised than there is. */
    public abstract Profile free(int host);

    /** Differs whenever the host's profile does. */
    abstract int version(int host);

    public abstract void take(Host host, long start, long end, long[] amounts);

    /** The hosts on which anything can be planned. Like {@link #open}, it must not be changed. */
    public abstract BitSet hosts();

    /** No other host has a core, or a core and some of a GPU, to give now. */
    public abstract BitSet open(boolean gpus);

    /** No more than this many cores are free now. */
    public abstract long mostCores();

    /** Reads the least that each slot of a host has free throughout an interval. */
    public final void least(int host, long start, long end, long[] into) {
        Profile free = free(host);
        free.least(free.stepAt(start), end, into);
    }

    public final boolean has(Host host, long start, long end, long[] amounts) {
        long[] free = new long[host.slots()];
        least(host.index(), start, end, free);
        for (int slot = 0; slot < free.length; slot++) {
            if (amounts[slot] > 0 && amounts[slot] > free[slot]) {
                return false;
            }
        }
        return true;
    }

    /** The first time at which a host's profile changes after this one, or {@link Profile#FOREVER}. */
    public final long changeAfter(int host, long time) {
        Profile free = free(host);
        return free.time(free.stepAt(time) + 1);
    }
}
