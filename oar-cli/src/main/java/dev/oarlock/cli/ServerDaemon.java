package dev.oarlock.cli;

import dev.oarlock.cli.backend.ServerOptions;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.server.Server;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.relay.CommandDispatcher;
import dev.oarlock.wire.relay.RelaySocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "server",
        description =
                "Run the server in the foreground. Jobs carry on when it stops. A second one on the same MariaDB stands by.",
        footer = {
            "  oar server                               embedded H2 in /var/lib/oarlock",
            "  oar server --config /srv/oar/oar.conf    with \"database = jdbc:mariadb://...\" in that file"
        })
final class ServerDaemon implements Callable<Integer> {
    /** Commands never wait on these threads, except for a query. */
    private static final int COMMAND_THREADS =
            Math.max(4, Math.min(16, Runtime.getRuntime().availableProcessors()));

    @Mixin
    private ServerOptions options = new ServerOptions();

    @Option(names = "--port", paramLabel = "P", description = "The port for agents, or 0 for any free one.")
    private @Nullable Integer port;

    @Option(names = "--personal", hidden = true)
    private boolean personal;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Settings settings = settings();
        try (FileChannel unused = options.lock()) {
            return serve(settings);
        } catch (BindException e) {
            throw Refusal.wrongState("cannot listen on " + settings.agentAddress() + ": " + e.getMessage()
                    + "; choose another port, or --port 0 for any free one");
        }
    }

    private Settings settings() throws IOException {
        Path home = options.directory();
        SettingsText text = options.text(personal);
        if (port != null) {
            text.override(
                    "agent_address",
                    new Address(
                                    Settings.read(home, personal, text)
                                            .agentAddress()
                                            .host(),
                                    port)
                            .toString());
        }
        return Settings.read(home, personal, text);
    }

    private static int serve(Settings settings) throws IOException, InterruptedException {
        // Before there is a second thread, or SLF4J complains of calls during its set-up.
        Logger log = LoggerFactory.getLogger(ServerDaemon.class);
        // Commands queue up on the socket while the server starts, and their parsers are built meanwhile. But a
        // server on MariaDB may stand by for months, during which its host's agent takes the commands.
        Path address = settings.directory().resolve(RelaySocket.SERVER);
        RelaySocket early = settings.database().isEmpty() ? RelaySocket.bind(address) : null;
        CompletableFuture<Server> started = new CompletableFuture<>();
        CompletableFuture<CommandDispatcher> commands =
                CompletableFuture.supplyAsync(() -> warmCommands(started::join));
        Server server = Server.start(settings);
        started.complete(server);
        RelaySocket socket = early != null ? early : RelaySocket.bind(address);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(socket, server), "shutdown"));
        socket.serve(commands.join());
        server.serveCommands(commands.join());
        log.info("Taking commands in {}", settings.directory());
        return server.stopped().join() ? 0 : 1;
    }

    private static CommandDispatcher warmCommands(Supplier<Server> server) {
        CommandDispatcher commands = new CommandDispatcher(
                CommandCatalog.commands(server),
                COMMAND_THREADS,
                Database::isOutage,
                () -> server.get().isStuck());
        commands.warmUp("oar", "await-nodes");
        commands.warmUp("oarsub", "-l", "core=1", "true");
        commands.warmUp("oarstat", "-fj", "1");
        return commands;
    }

    /** The socket goes first, so that relays wait for the next server and see no error of this one. */
    private static void stop(RelaySocket socket, Server server) {
        try (server) {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
