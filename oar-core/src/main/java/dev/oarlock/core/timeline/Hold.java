package dev.oarlock.core.timeline;

/**
 * What one job has of one host, from before now until it is expected to end.
 *
 * @param amounts must not be changed
 * @param timesharing holds with the same text overlap, unless it is empty
 */
@SuppressWarnings("ArrayRecordComponent") // Vectors are what planning counts in.
public record Hold(long job, long end, long[] amounts, String timesharing, boolean bestEffort) {
    /** A job that is still here after its end is about to go, but is never gone now. */
    public long endAsOf(long now) {
        return Math.max(end, now + 1);
    }
}
