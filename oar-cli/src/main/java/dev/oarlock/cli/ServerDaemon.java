package dev.oarlock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.Backend;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.server.Server;
import dev.oarlock.server.config.Settings;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.relay.Commands;
import dev.oarlock.wire.relay.RelaySocket;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "server",
        description = "Run the server in the foreground. Jobs carry on when it stops.",
        footer = {
            "  oar server                               embedded H2 in /var/lib/oarlock",
            "  oar server --config /srv/oar/oar.conf    with \"database = jdbc:mariadb://...\" in that file"
        })
final class ServerDaemon implements Callable<Integer> {
    private static final Path SYSTEM_DIRECTORY = Path.of("/var/lib/oarlock");
    private static final Path SYSTEM_CONFIGURATION = Path.of("/etc/oarlock/oar.conf");

    /** Commands never wait on these threads, except for a query. */
    private static final int COMMAND_THREADS =
            Math.max(4, Math.min(16, Runtime.getRuntime().availableProcessors()));

    @Option(
            names = "--dir",
            paramLabel = "D",
            description = "Where it keeps its data (default: $OAR_DIR, or else /var/lib/oarlock).")
    private @Nullable Path directory;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The settings (default: D/oar.conf, or else /etc/oarlock/oar.conf).")
    private @Nullable Path configuration;

    @Option(
            names = "--db",
            paramLabel = "JDBC_URL",
            description = "The database (default: $OAR_DB, or else the settings').")
    private @Nullable String database;

    @Option(names = "--port", paramLabel = "P", description = "The port for agents, or 0 for any free one.")
    private @Nullable Integer port;

    @Option(names = "--personal", hidden = true)
    private boolean personal;

    @Override
    public Integer call() throws IOException {
        String named = Objects.requireNonNullElse(System.getenv("OAR_DIR"), "");
        Path home =
                (directory != null ? directory : named.isEmpty() ? SYSTEM_DIRECTORY : Path.of(named)).toAbsolutePath();
        Settings settings = settings(home);
        if (!Files.isDirectory(home)) {
            // Every user must reach the socket. The launcher's umask keeps the files private.
            Files.setPosixFilePermissions(Files.createDirectories(home), PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        try (FileChannel lock =
                FileChannel.open(home.resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                throw new Refusal(
                        Refusal.Kind.WRONG_STATE,
                        "a server is already running in " + home + "; stop it, or name another --dir");
            }
            return serve(settings);
        } catch (BindException e) {
            throw new Refusal(
                    Refusal.Kind.WRONG_STATE,
                    "cannot listen on " + settings.agentAddress() + ": " + e.getMessage()
                            + "; choose another port, or --port 0 for any free one");
        }
    }

    private Settings settings(Path home) throws IOException {
        Path own = home.resolve("oar.conf");
        Path file = configuration != null ? configuration : personal || Files.exists(own) ? own : SYSTEM_CONFIGURATION;
        String contents = "";
        if (configuration != null || Files.exists(file)) {
            try (InputStream in = new FileInputStream(file.toFile())) {
                contents = new String(in.readAllBytes(), UTF_8);
            }
        }
        SettingsText text = SettingsText.parse(file.toString(), contents);
        String url = database != null ? database : Objects.requireNonNullElse(System.getenv("OAR_DB"), "");
        if (!url.isEmpty()) {
            text.override("database", url);
        }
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

    private static int serve(Settings settings) throws IOException {
        // Commands queue up on the socket while the server starts, and their parsers are built meanwhile.
        RelaySocket socket = RelaySocket.bind(settings.directory().resolve(RelaySocket.SERVER));
        CompletableFuture<Server> started = new CompletableFuture<>();
        CompletableFuture<Commands> commands =
                CompletableFuture.supplyAsync(() -> warmCommands(new Backend(started::join)));
        Server server = Server.start(settings);
        started.complete(server);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(socket, server), "shutdown"));
        socket.serve(commands.join());
        server.port().serveCommands(commands.join(), server.api()::state);
        LoggerFactory.getLogger(ServerDaemon.class).info("Taking commands in {}", settings.directory());
        return server.stopped().join() ? 0 : 1;
    }

    private static Commands warmCommands(Backend backend) {
        Commands commands = new Commands(Catalog.commands(backend), COMMAND_THREADS);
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
