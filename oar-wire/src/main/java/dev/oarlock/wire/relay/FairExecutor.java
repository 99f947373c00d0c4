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
 * A thread pool for commands that is fair between users, and counts the memory that each one's commands hold. A user's
 * tasks wait in a queue of their own and take at most half of the threads, so a flood slows only whoever sends it.
 */
final class FairExecutor implements AutoCloseable {
    static final int MOST_COMMANDS = 4096;
    static final long MOST_BYTES = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

    private final ThreadPoolExecutor workers;
    private final int threadsPerUser;
    private final Map<String, UserQueue> lines = new ConcurrentHashMap<>();

    FairExecutor(int threads) {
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

    UserQueue of(String user) {
        return lines.computeIfAbsent(user, unseen -> new UserQueue());
    }

    /** One user's tasks, and what their open commands hold. */
    final class UserQueue implements Executor {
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
