package dev.oarlock.sim.trace;

import io.soabase.recordbuilder.core.RecordBuilder;

/**
 * A row of an Alibaba pod list that has run. Times are seconds from the start of the trace.
 *
 * @param gpuMilli thousandths of each of its GPUs
 * @param gpuSpec the models that it may use, between {@code |}, or empty for any
 */
@RecordBuilder
public record Pod(
        String name,
        long cpuMilli,
        long memoryMb,
        int gpus,
        int gpuMilli,
        String gpuSpec,
        String qos,
        String phase,
        long created,
        long scheduled,
        long deleted)
        implements PodBuilder.With {
    private static final int MILLI = 1000;

    public long run() {
        return deleted - scheduled;
    }

    /** A batch scheduler gives whole cores, and one at least. */
    public int cores() {
        return (int) Math.max(1, (cpuMilli + MILLI - 1) / MILLI);
    }

    /** The same pod as a job of a batch: in whole cores, and with no recorded wait. */
    public Pod at(long arrival, long run) {
        return with(pod -> pod.cpuMilli((long) cores() * MILLI)
                .created(arrival)
                .scheduled(arrival)
                .deleted(arrival + run));
    }
}
