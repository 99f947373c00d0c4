package dev.oarlock.server.results;

/**
 * What one user asked for and held in one project, over some days.
 *
 * @param firstSecond of the first of those days on which they asked for or held anything
 * @param lastSecond of the last such day
 */
public record AccountTotals(
        String user,
        String project,
        long firstSecond,
        long lastSecond,
        long askedCoreSeconds,
        long coreSeconds,
        double askedGpuHours,
        double gpuHours) {
    /** Both together, under this one's names. */
    public AccountTotals plus(AccountTotals other) {
        return new AccountTotals(
                user,
                project,
                Math.min(firstSecond, other.firstSecond),
                Math.max(lastSecond, other.lastSecond),
                askedCoreSeconds + other.askedCoreSeconds,
                coreSeconds + other.coreSeconds,
                askedGpuHours + other.askedGpuHours,
                gpuHours + other.gpuHours);
    }
}
