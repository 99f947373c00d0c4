package dev.oarlock.server.state;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A run's clock, which stands still during a suspension.
 *
 * @param allocatedAt when it got its resources
 * @param startedAt when its command started
 * @param suspendedSeconds not counting a suspension that still lasts
 * @param suspendedAt null unless it is suspended
 */
@RecordBuilder
public record RunClock(
        long allocatedAt,
        @Nullable Long startedAt,
        long walltime,
        long suspendedSeconds,
        @Nullable Long suspendedAt) implements RunClockBuilder.With {
    public static RunClock from(long now, long walltime) {
        return new RunClock(now, null, walltime, 0, null);
    }

    public long start() {
        return startedAt != null ? startedAt : allocatedAt;
    }

    /** When the walltime is over, unless it is suspended. */
    public long end() {
        return start() + walltime + suspendedSeconds;
    }

    /** The seconds of its walltime that are gone. */
    public long used(long now) {
        return (suspendedAt != null ? suspendedAt : now) - start() - suspendedSeconds;
    }

    /** With its suspension, if it is in one, ended and counted. */
    public RunClock resumed(long now) {
        return suspendedAt == null
                ? this
                : with().suspendedSeconds(suspendedSeconds + Math.max(0, now - suspendedAt))
                        .suspendedAt(null)
                        .build();
    }
}
