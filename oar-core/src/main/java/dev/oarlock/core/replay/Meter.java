package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.workload.Running;

/**
 * Follows the state of the cluster through a replay, and sums each of its gauges over time. A start or an end costs only
 * as much as the job has hosts.
 */
public final class Meter implements Replay.Observer {
    public enum Gauge {
        CORES,
        GPUS,
        MEMORY_MB,
        /** Free GPUs that lack their even share of the node's cores or memory, so that a plain request cannot use them. */
        STRANDED_GPUS,
        /** What is left of the GPUs that are shared, and partly taken. */
        FRAGMENTED_GPUS,
        WATTS,
        WAITING_JOBS,
        /** Between nodes. A node's load is the mean of the allocated parts of its cores and, if it has any, its GPUs. */
        LOAD_VARIANCE;

        @SuppressWarnings("EnumOrdinal") // An EnumMap would box a number at every event.
        private int slot() {
            return ordinal();
        }
    }

    private static final int GAUGES = Gauge.values().length;
    private static final int LOAD = GAUGES;
    private static final int LOAD_SQUARED = GAUGES + 1;

    private final Cluster cluster;
    private final PowerModel power;
    private final int nodes;
    private final Amounts[] capacities;
    private final long[][] taken;
    /** What each node adds to {@link #present}. */
    private final double[][] shares;

    private final double[] present = new double[GAUGES + 2];
    private final double[] sums = new double[GAUGES];
    private long seconds;
    private int longestQueue;

    public Meter(Cluster cluster, PowerModel power) {
        this.cluster = cluster;
        this.power = power;
        nodes = cluster.nodes().size();
        capacities = new Amounts[nodes];
        taken = new long[nodes][];
        shares = new double[nodes][present.length];
        for (int index = 0; index < nodes; index++) {
            Host host = cluster.host(index);
            capacities[index] = host.amountsIn(host.capacity());
            taken[index] = new long[host.slots()];
            measure(host);
        }
    }

    public double now(Gauge gauge) {
        return present[gauge.slot()];
    }

    /** The gauge times seconds, so far. */
    public double sum(Gauge gauge) {
        return sums[gauge.slot()];
    }

    public double mean(Gauge gauge) {
        return seconds == 0 ? 0 : Math.max(0, sum(gauge) / seconds);
    }

    /** The most jobs that a cycle left waiting. */
    public int longestQueue() {
        return longestQueue;
    }

    @Override
    public void elapsed(long from, long to) {
        for (int gauge = 0; gauge < GAUGES; gauge++) {
            sums[gauge] += present[gauge] * (to - from);
        }
        seconds += to - from;
        longestQueue = Math.max(longestQueue, (int) now(Gauge.WAITING_JOBS));
    }

    @Override
    public void ready(TraceJob job) {
        present[Gauge.WAITING_JOBS.slot()]++;
    }

    @Override
    public void started(TraceJob job, Running running) {
        present[Gauge.WAITING_JOBS.slot()]--;
        change(running, 1);
    }

    @Override
    public void ended(TraceJob job, Running running, long now) {
        change(running, -1);
    }

    private void change(Running running, int sign) {
        if (running.allocation().parent() != Allocation.NO_PARENT) {
            return;
        }
        cluster.vectors(running.allocation()).forEach((host, vector) -> {
            if (host.isNode()) {
                for (int slot = 0; slot < vector.length; slot++) {
                    taken[host.index()][slot] += sign * vector[slot];
                }
                measure(host);
            }
        });
    }

    private void measure(Host host) {
        Amounts capacity = capacities[host.index()];
        long[] vector = taken[host.index()];
        // Timesharing jobs overlap, so more can be taken than there is.
        long cores = Math.min(host.coresIn(vector), capacity.cores());
        long memory = Math.min(vector[host.memorySlot()], capacity.memoryMb());
        long thousandths = 0;
        long fragments = 0;
        for (int gpu = 0; gpu < host.gpus(); gpu++) {
            long used = Math.min(vector[host.gpuSlot(gpu)], Pool.WHOLE_GPU);
            thousandths += used;
            fragments += used == 0 ? 0 : Pool.WHOLE_GPU - used;
        }
        double gpus = (double) thousandths / Pool.WHOLE_GPU;
        double corePart = part((double) cores, (double) capacity.cores());
        double gpuPart = part((double) thousandths, (double) capacity.gpuThousandths());
        double load = host.gpus() == 0 ? corePart : (corePart + gpuPart) / 2;
        double scarcest = Math.max(corePart, part((double) memory, (double) capacity.memoryMb()));

        double[] share = shares[host.index()];
        set(share, Gauge.CORES.slot(), (double) cores);
        set(share, Gauge.GPUS.slot(), gpus);
        set(share, Gauge.MEMORY_MB.slot(), (double) memory);
        set(share, Gauge.STRANDED_GPUS.slot(), Math.max(0, scarcest - gpuPart) * host.gpus());
        set(share, Gauge.FRAGMENTED_GPUS.slot(), (double) fragments / Pool.WHOLE_GPU);
        set(share, Gauge.WATTS.slot(), power.watts(capacity, cores, gpus));
        set(share, LOAD, load / nodes);
        set(share, LOAD_SQUARED, load * load / nodes);
        present[Gauge.LOAD_VARIANCE.slot()] = Math.max(0, present[LOAD_SQUARED] - present[LOAD] * present[LOAD]);
    }

    private void set(double[] share, int gauge, double value) {
        present[gauge] += value - share[gauge];
        share[gauge] = value;
    }

    static double part(double amount, double of) {
        return of == 0 ? 0 : amount / of;
    }
}
