package dev.oarlock.cli.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.server.config.Settings;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a server's data and settings are, for the commands that open them directly. */
public final class ServerOptions {
    public static final Path SYSTEM_DIRECTORY = Path.of("/var/lib/oarlock");
    private static final Path SYSTEM_CONFIGURATION = Path.of("/etc/oarlock/oar.conf");

    @Option(
            names = "--dir",
            paramLabel = "D",
            description = "The server's directory (default: $OAR_DIR, or else /var/lib/oarlock).")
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

    public Path directory() {
        String named = Objects.requireNonNullElse(System.getenv("OAR_DIR"), "");
        return (directory != null ? directory : named.isEmpty() ? SYSTEM_DIRECTORY : Path.of(named)).toAbsolutePath();
    }

    public Settings settings() throws IOException {
        return Settings.read(directory(), false, text(false));
    }

    /** A personal cluster never reads the system's file. */
    public SettingsText text(boolean personal) throws IOException {
        Path own = directory().resolve("oar.conf");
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
        return text;
    }

    /** Makes the directory if need be, and keeps any server out of it until the result is closed. */
    public FileChannel lock() throws IOException {
        Path home = directory();
        if (!Files.isDirectory(home)) {
            // Every user must reach the socket. The launcher's umask keeps the files private.
            Files.setPosixFilePermissions(Files.createDirectories(home), PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        FileChannel lock =
                FileChannel.open(home.resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new Refusal(
                    Refusal.Kind.WRONG_STATE,
                    "a server is already running in " + home + "; stop it, or name another --dir");
        }
        return lock;
    }
}
