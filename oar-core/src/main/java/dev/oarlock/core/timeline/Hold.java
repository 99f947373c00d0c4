package dev.oarlock.core.timeline;

/** What one job has of one host, from before now until it is expected to end. */
public final class Hold {
    private final long job;
    private final long end;
    private final long[] amounts;
    private final String timesharing;
    private final boolean bestEffort;

    /** Holds with the same {@code timesharing} text overlap, unless it is empty. */
    public Hold(long job, long end, long[] amounts, String timesharing, boolean bestEffort) {
        this.job = job;
        this.end = end;
        this.amounts = amounts;
        this.timesharing = timesharing;
        this.bestEffort = bestEffort;
    }

    public long job() {
        return job;
    }

    /** A job that is still here after its end is about to go, but is never gone now. */
    public long endAsOf(long now) {
        return Math.max(end, now + 1);
    }

    long end() {
        return end;
    }

    /** Must not be changed. */
    public long[] amounts() {
        return amounts;
    }

    public String timesharing() {
        return timesharing;
    }

    public boolean bestEffort() {
        return bestEffort;
    }
}
