package dev.oarlock.agent.data;

/** Limits the bytes a second of all the copies that share it. */
final class RateLimiter {
    /** Lets a copy make up for a sleep that ran over. */
    private static final long CREDIT_NANOS = 20_000_000;

    private final long bytesPerSecond;
    private long freeAt = System.nanoTime();

    RateLimiter(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /** The {@link System#nanoTime} at which so many more bytes may pass. */
    synchronized long turnFor(int bytes) {
        long earliest = System.nanoTime() - CREDIT_NANOS;
        freeAt = (freeAt - earliest < 0 ? earliest : freeAt) + bytes * 1_000_000_000L / bytesPerSecond;
        return freeAt;
    }
}
