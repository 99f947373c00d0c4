package dev.oarlock.cli.backup;

import dev.oarlock.cli.backend.ServerOptions;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.backup.BackupWriter;
import dev.oarlock.server.store.backup.Restore;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "move-db",
        description = "Copy the database to an empty MariaDB, with the server stopped. Running jobs carry on.",
        footer = "  oar move-db --to 'jdbc:mariadb://db/oarlock?user=oar&password=...'")
public final class MoveDatabase implements Callable<Integer> {
    @Mixin
    private ServerOptions server = new ServerOptions();

    @Option(names = "--to", paramLabel = "JDBC_URL", required = true, description = "The new database.")
    private String destination = "";

    @Override
    public Integer call() throws IOException {
        Settings settings = server.settings();
        if (settings.database().isEmpty() && !Files.exists(Database.embeddedFile(settings.directory()))) {
            throw Refusal.malformed(
                    "there is no database in " + settings.directory() + "; name the server's directory with --dir");
        }
        Path copy = settings.directory().resolve("moving.zip");
        long now = Instant.now().getEpochSecond();
        try (FileChannel unused = server.lock();
                Database to = Database.connect(settings.directory(), destination);
                Database from = Database.connect(settings.directory(), settings.database())) {
            BackupWriter.write(from, copy, now);
            BackupManifest manifest = Restore.copy(to, copy, now);
            System.out.println("Copied " + RestoreBackup.proof(manifest) + ". The old database is as it was.\n"
                    + "Set \"database\" in oar.conf to the new URL, and start the server.");
            return 0;
        } finally {
            Files.deleteIfExists(copy);
        }
    }
}
