package dev.oarlock.wire.relay;

import dev.oarlock.wire.link.Background;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Shares the command threads and the memory among users. One user's work waits in a line of its own, and takes at
 * most half of the threads, so a flood slows only whoever sends it.
 */
final class Turns implements AutoCloseable {
    static final int MOST_COMMANDS = 4096;
    static final long MOST_BYTES = 256 << 20;

    private final ThreadPoolExecutor workers;
    private final int threadsPerUser;
    private final Map<String, Line> lines = new ConcurrentHashMap<>();

    Turns(int threads) {
        threadsPerUser = Math.max(1, threads / 2);
        workers = new ThreadPoolExecutor(
                threads,
                threads,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> Background.daemon("command", task),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    Line of(String user) {
        return lines.computeIfAbsent(user, unseen -> new Line());
    }

    /** One user's tasks, and what their open commands hold. */
    final class Line implements Executor {
        private final Queue<Runnable> tasks = new ArrayDeque<>();
        private int running;
        private int commands;
        private long bytes;

        /** Counts more, or less, that the user holds. Returns whether that is within the limits. */
        synchronized boolean hold(int moreCommands, long moreBytes) {
            commands += moreCommands;
            bytes += moreBytes;
            return commands <= MOST_COMMANDS && bytes <= MOST_BYTES;
        }

        @Override
        public synchronized void execute(Runnable task) {
            tasks.add(task);
            dispatch();
        }

        /** Each task goes to the back of the shared queue, behind those of the other users. */
        private void dispatch() {
            if (running < threadsPerUser && !tasks.isEmpty()) {
                running++;
                Runnable task = tasks.remove();
                workers.execute(() -> run(task));
            }
        }

        private void run(Runnable task) {
            try {
                task.run();
            } finally {
                synchronized (this) {
                    running--;
                    dispatch();
                }
            }
        }
    }

    @Override
    public void close() {
        workers.shutdown();
    }
}
