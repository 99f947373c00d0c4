package dev.oarlock.server.state;

/**
 * A run's clock, which stands still during a suspension.
 *
 * @param allocatedAt when it got its resources
 * @param startedAt when its command started, or 0
 * @param suspendedSeconds not counting a suspension that still lasts
 * @param suspendedAt 0 unless it is suspended
 */
public record Timing(long allocatedAt, long startedAt, long walltime, long suspendedSeconds, long suspendedAt) {
    public static Timing from(long now, long walltime) {
        return new Timing(now, 0, walltime, 0, 0);
    }

    public long start() {
        return startedAt > 0 ? startedAt : allocatedAt;
    }

    /** When the walltime is over, unless it is suspended. */
    public long end() {
        return start() + walltime + suspendedSeconds;
    }

    /** The seconds of its walltime that are gone. */
    public long used(long now) {
        return (suspendedAt > 0 ? suspendedAt : now) - start() - suspendedSeconds;
    }

    public Timing started(long time) {
        return new Timing(allocatedAt, time, walltime, suspendedSeconds, suspendedAt);
    }

    public Timing withWalltime(long seconds) {
        return new Timing(allocatedAt, startedAt, seconds, suspendedSeconds, suspendedAt);
    }

    public Timing suspended(long now) {
        return new Timing(allocatedAt, startedAt, walltime, suspendedSeconds, now);
    }

    public Timing resumed(long now) {
        return new Timing(allocatedAt, startedAt, walltime, suspendedSeconds + Math.max(0, now - suspendedAt), 0);
    }
}
