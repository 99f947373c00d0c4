package dev.oarlock.server.plugins;

import dev.oarlock.core.plan.cycle.PolicyRunner;
import java.io.Closeable;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Runs a plugin's code on a worker that can be abandoned. Java cannot safely kill a thread, so a plugin that hangs is
 * left running, and is not called again until it returns. One that keeps overrunning is rested for ever longer, so
 * that it does not cost every cycle the whole limit. Thread-safe.
 */
public final class TimedRunner implements PolicyRunner, Closeable {
    private static final int MOST_DOUBLINGS = 7;

    private final Duration limit;
    private final Map<String, Offence> offences = new ConcurrentHashMap<>();
    private final ExecutorService workers = Executors.newCachedThreadPool(task -> {
        Thread worker = new Thread(task, "oar-plugin");
        worker.setDaemon(true);
        return worker;
    });

    /** A plugin that took too long, now or lately. */
    public static final class Overrun extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Overrun(String message) {
            super(message, null, false, false);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // Events quote it, and its class says nothing to their readers.
        public String toString() {
            return String.valueOf(getMessage());
        }
    }

    private record Offence(int inARow, long restsUntil, AtomicBoolean running) {}

    public TimedRunner(Duration limit) {
        this.limit = limit;
    }

    @Override
    public void run(String policy, Runnable turn) {
        call(policy, () -> {
            turn.run();
            return true;
        });
    }

    /** Returns what the work returns, and throws what it throws, or else {@link Overrun}. */
    public <T> T call(String name, Supplier<T> work) {
        Offence earlier = offences.get(name);
        if (earlier != null && (earlier.running.get() || System.nanoTime() - earlier.restsUntil < 0)) {
            throw overrun(name);
        }
        AtomicBoolean running = new AtomicBoolean();
        Future<T> result = workers.submit(() -> {
            running.set(true);
            try {
                return work.get();
            } finally {
                running.set(false);
            }
        });
        try {
            T value = result.get(limit.toNanos(), TimeUnit.NANOSECONDS);
            if (earlier != null) {
                offences.remove(name, earlier);
            }
            return value;
        } catch (TimeoutException late) {
            result.cancel(true);
            int before = earlier == null ? 0 : earlier.inARow;
            long rest = before == 0 ? 0 : limit.toNanos() << Math.min(before, MOST_DOUBLINGS);
            offences.put(name, new Offence(before + 1, System.nanoTime() + rest, running));
            throw overrun(name);
        } catch (InterruptedException interrupted) {
            result.cancel(true);
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while " + name + " was running", interrupted);
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof Error error) {
                throw error;
            }
            throw failed.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(failed);
        }
    }

    private Overrun overrun(String name) {
        return new Overrun(name + " ran past its time limit of " + limit.toMillis() + " ms");
    }

    @Override
    public void close() {
        workers.shutdownNow();
    }
}
