package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Host;
import java.util.Arrays;

/**
 * Chooses the GPUs of a host that talk to each other best. A collective runs at the speed of its worst link, so that
 * counts first; then the sum of the links, the pairs that share a socket, and the cores that are free next to them.
 */
final class GpuSelector {
    private static final int MOST_TRIED_IN_FULL = 10;
    private static final int MOST_SEEDS = 16;

    private final Host host;
    private final long[] free;
    private final long cores;
    private int[] best = {};
    private long[] bestMerit = {Long.MIN_VALUE};

    private GpuSelector(Host host, long[] free, long cores) {
        this.host = host;
        this.free = free;
        this.cores = cores;
    }

    static int[] bestConnected(Host host, long[] free, int[] usable, int count, long cores) {
        if (host.hasEvenlyLinkedGpus()) {
            return Arrays.copyOf(usable, count);
        }
        GpuSelector topology = new GpuSelector(host, free, cores);
        if (usable.length <= MOST_TRIED_IN_FULL) {
            topology.tryAll(usable, 0, new int[count], 0);
        } else {
            for (int seed = 0; seed < usable.length; seed += (usable.length + MOST_SEEDS - 1) / MOST_SEEDS) {
                topology.consider(topology.grownFrom(usable, seed, count));
            }
        }
        return topology.best;
    }

    private void tryAll(int[] usable, int next, int[] set, int size) {
        if (size == set.length) {
            consider(set);
            return;
        }
        for (int at = next; at + set.length - size <= usable.length; at++) {
            set[size] = usable[at];
            tryAll(usable, at + 1, set, size + 1);
        }
    }

    /** Adds the device that is closest to those chosen so far, until there are enough. */
    private int[] grownFrom(int[] usable, int seed, int count) {
        int[] set = new int[count];
        long[] closeness = new long[usable.length];
        int next = seed;
        for (int size = 0; size < count; size++) {
            set[size] = usable[next];
            closeness[next] = Long.MIN_VALUE;
            for (int at = 0; at < usable.length; at++) {
                closeness[at] += 2L * host.link(set[size], usable[at]) + (shareSocket(set[size], usable[at]) ? 1 : 0);
            }
            next = 0;
            for (int at = 1; at < usable.length; at++) {
                next = closeness[at] > closeness[next] ? at : next;
            }
        }
        Arrays.sort(set);
        return set;
    }

    private boolean shareSocket(int one, int other) {
        return host.socketOfGpu(one) == host.socketOfGpu(other);
    }

    private void consider(int[] set) {
        long worst = Long.MAX_VALUE;
        long sum = 0;
        long neighbours = 0;
        long nearCores = 0;
        for (int at = 0; at < set.length; at++) {
            boolean firstOnSocket = true;
            for (int before = 0; before < at; before++) {
                int link = host.link(set[before], set[at]);
                worst = Math.min(worst, link);
                sum += link;
                if (shareSocket(set[before], set[at])) {
                    neighbours++;
                    firstOnSocket = false;
                }
            }
            nearCores += firstOnSocket ? Math.max(0, free[host.socketOfGpu(set[at])]) : 0;
        }
        long[] merit = {worst, sum, neighbours, Math.min(cores, nearCores)};
        if (Arrays.compare(merit, bestMerit) > 0) {
            bestMerit = merit;
            best = set.clone();
        }
    }
}
