package dev.oarlock.cli.backend;

import dev.oarlock.server.Server;
import dev.oarlock.wire.link.JobLocation;
import java.util.function.Supplier;

/** The server that a command runs in. A command may hold this before the server is up, and uses it only when it runs. */
public final class Backend {
    /** For commands that only show their help. */
    public static final Backend NONE = new Backend(() -> {
        throw new IllegalStateException("there is no server in this process");
    });

    private final Supplier<Server> server;

    public Backend(Supplier<Server> server) {
        this.server = server;
    }

    public Server server() {
        return server.get();
    }

    /** For terminals and oarsh on a server's host that has no agent. */
    public JobLocation locate(String user, long job) {
        return server().locate(user, job);
    }
}
