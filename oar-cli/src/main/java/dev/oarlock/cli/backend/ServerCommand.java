package dev.oarlock.cli.backend;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.Server;
import dev.oarlock.server.admin.Administration;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A command that runs in the server. Like its options, its server is filled in after it is made. */
public abstract class ServerCommand implements RelayCommand {
    /** For commands that only show their help. */
    public static final Supplier<Server> NO_SERVER = () -> {
        throw new IllegalStateException("there is no server in this process");
    };

    private Supplier<Server> server = NO_SERVER;

    /** The server need not be up until the command runs. Returns the command itself. */
    public final ServerCommand in(Supplier<Server> host) {
        server = host;
        return this;
    }

    protected final Server server() {
        return server.get();
    }

    protected final SchedulerService service() {
        return server().service();
    }

    protected final Caller caller(Session session) {
        return service().caller(session.user(), session.invocation().zone());
    }

    /** Refuses anyone but an administrator. */
    protected final Administration administration(Session session) {
        return service().administration(caller(session));
    }

    /** Prints a line once a change is durable. The result is the exit status 0. */
    protected static <T> CompletableFuture<Integer> say(
            Session session, CompletableFuture<T> change, Function<T, String> line) {
        return change.thenApply(result -> {
            session.println(Printable.line(line.apply(result)));
            return 0;
        });
    }

    /** How many of some options that exclude one another were given. */
    protected static long countGiven(boolean... given) {
        return IntStream.range(0, given.length).filter(at -> given[at]).count();
    }

    /** Refuses unless exactly one of a command's actions was given. */
    protected static void requireOne(String choices, boolean... given) {
        if (countGiven(given) != 1) {
            throw Refusal.malformed("give one of " + choices);
        }
    }
}
