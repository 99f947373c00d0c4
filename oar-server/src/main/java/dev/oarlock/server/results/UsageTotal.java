package dev.oarlock.server.results;

/** What the ended jobs of one user, project, queue or day add up to. */
public record UsageTotal(
        String name,
        long jobs,
        double gpuHours,
        double measuredGpuHours,
        double busyGpuHours,
        double idleGpuHours,
        double coreHours,
        double busyCoreHours,
        double askedCoreHours,
        double gpuKwh,
        long waitSeconds) {

    /** What totals can be told apart by. */
    public enum By {
        USER,
        PROJECT,
        QUEUE,
        DAY
    }
}
