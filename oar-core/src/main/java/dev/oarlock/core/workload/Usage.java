package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Amounts;

/** What an account's ended jobs have used, decayed to a moment. */
public record Usage(double coreSeconds, double gpuSeconds, double memoryMbSeconds, long asOf) {
    public static final Usage NONE = new Usage(0, 0, 0, 0);

    public Usage decayedTo(long now, long halfLife) {
        if (now <= asOf) {
            return this;
        }
        double left = StrictMath.pow(0.5, (double) (now - asOf) / halfLife);
        return new Usage(coreSeconds * left, gpuSeconds * left, memoryMbSeconds * left, now);
    }

    /** With a job that has just ended. One that ended within its first second counts for that second. */
    public Usage plus(Amounts held, long start, long end, long halfLife) {
        Usage before = decayedTo(end, halfLife);
        double seconds = Math.max(1, end - start);
        return new Usage(
                before.coreSeconds + held.cores() * seconds,
                before.gpuSeconds + held.gpus() * seconds,
                before.memoryMbSeconds + held.memoryMb() * seconds,
                before.asOf);
    }
}
