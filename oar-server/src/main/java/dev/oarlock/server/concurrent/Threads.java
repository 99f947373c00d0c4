package dev.oarlock.server.concurrent;

import java.util.concurrent.ThreadFactory;

/** The server's threads, which have names and never keep the process alive. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String name) {
        return work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
