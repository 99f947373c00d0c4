package dev.oarlock.wire.link;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The daemon threads that a process's connections share. */
public final class Background {
    private static final ExecutorService WORKERS = Executors.newCachedThreadPool(task -> daemon("worker", task));
    private static final ScheduledThreadPoolExecutor TIMER =
            new ScheduledThreadPoolExecutor(1, task -> daemon("timer", task));

    static {
        TIMER.setRemoveOnCancelPolicy(true);
    }

    private Background() {}

    /** Runs a task that may block. */
    public static void run(Runnable task) {
        WORKERS.execute(task);
    }

    /** The task must not block. */
    public static Future<?> after(Duration delay, Runnable task) {
        return TIMER.schedule(task, delay.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** The task must not block. */
    public static Future<?> every(Duration period, Runnable task) {
        return TIMER.scheduleWithFixedDelay(task, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** A thread that has not been started. */
    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
