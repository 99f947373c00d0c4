package dev.oarlock.agent.data;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The copying of inputs for one run or one prefetch, which another thread can cancel. */
final class StagingTask {
    /** A job holds its resources while it waits for room, so after this it gives them back. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final String user;
    private final @Nullable String run;
    private @Nullable Process reader;
    private @Nullable String cancelled;
    private long waitedNanos;
    private @Nullable Long waitingSince;

    /** With no run it is a prefetch. */
    StagingTask(String user, @Nullable String run) {
        this.user = user;
        this.run = run;
    }

    String user() {
        return user;
    }

    @Nullable
    String run() {
        return run;
    }

    /** The reader is killed, since it may hang on a file server that is away. */
    synchronized void cancel(String why) {
        cancelled = cancelled == null ? why : cancelled;
        if (reader != null) {
            reader.toHandle().destroyForcibly();
        }
        notifyAll();
    }

    synchronized void check() throws IOException {
        if (cancelled != null) {
            throw new IOException(cancelled);
        }
    }

    synchronized Process start(ProcessBuilder builder) throws IOException {
        check();
        reader = builder.start();
        return reader;
    }

    synchronized void sleepUntil(long nanoTime) throws IOException, InterruptedException {
        while (cancelled == null && nanoTime - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, nanoTime - System.nanoTime());
        }
        check();
    }

    /** Call it with true before a wait for room, and with false after it. */
    synchronized void setWaiting(boolean waiting) {
        waitedNanos = waitedNanos();
        waitingSince = waiting ? System.nanoTime() : null;
    }

    /** How long it has waited for room in the cache. */
    synchronized long waitedNanos() {
        return waitedNanos + (waitingSince == null ? 0 : System.nanoTime() - waitingSince);
    }

    synchronized long patienceNanos() {
        return PATIENCE.toNanos() - waitedNanos();
    }
}
