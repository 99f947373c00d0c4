package dev.oarlock.cli.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.server.config.Settings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a server's data and settings are, for the commands that open them directly. */
public final class ServerOptions {
    private static final Path SYSTEM_DIRECTORY = Path.of("/var/lib/oarlock");
    private static final String SERVICE_ACCOUNT = "oarlock";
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
        return (directory != null ? directory : Installation.namedDirectory().orElse(SYSTEM_DIRECTORY))
                .toAbsolutePath();
    }

    public Settings settings() throws IOException {
        return Settings.read(directory(), false, text(false));
    }

    /** Takes this directory, if the caller has named none. */
    public void orElse(Optional<Path> usual) {
        if (directory == null && Installation.namedDirectory().isEmpty()) {
            directory = usual.orElse(null);
        }
    }

    /** A personal cluster never reads the system's file. */
    public Path file(boolean personal) {
        Path own = directory().resolve("oar.conf");
        return configuration != null ? configuration : personal || Files.exists(own) ? own : SYSTEM_CONFIGURATION;
    }

    public SettingsText text(boolean personal) throws IOException {
        Path file = file(personal);
        if (configuration != null && !Files.isRegularFile(file)) {
            throw Refusal.malformed("there is no file " + file + "; name another with --config");
        }
        String contents = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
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
        Installation.createDirectory(home);
        // What root wrote in the packages' directory, the service could not open.
        if (System.getProperty("user.name").equals("root")
                && Files.readAttributes(home, PosixFileAttributes.class)
                        .group()
                        .getName()
                        .equals(SERVICE_ACCOUNT)) {
            throw Refusal.forbidden(
                    home + " is the service account's; run this as: runuser -u " + SERVICE_ACCOUNT + " -- oar ...");
        }
        FileChannel lock =
                FileChannel.open(home.resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw Refusal.wrongState("a server is already running in " + home + "; stop it, or name another --dir");
        }
        return lock;
    }
}
