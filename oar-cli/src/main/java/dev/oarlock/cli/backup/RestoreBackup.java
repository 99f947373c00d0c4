package dev.oarlock.cli.backup;

import dev.oarlock.cli.backend.ServerOptions;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.backup.Restore;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = "Fill a new database from a backup, with the server stopped. Nothing is written over.",
        footer = {
            "  oar restore oarlock-20270105-020000.zip --dir /srv/oarlock     into embedded H2",
            "  oar restore oarlock-20270105-020000.zip --db 'jdbc:mariadb://db/oarlock?user=oar&password=...'"
        })
public final class RestoreBackup implements Callable<Integer> {
    @Mixin
    private ServerOptions server = new ServerOptions();

    @Parameters(paramLabel = "FILE", description = "A file that 'oar backup' or the server wrote.")
    private Path file = Path.of("");

    @Override
    public Integer call() throws IOException {
        Settings settings = server.settings();
        if (!Files.isRegularFile(file)) {
            throw Refusal.malformed("there is no file " + file + "; name a backup");
        }
        try (FileChannel unused = server.lock();
                Database database = Database.connect(settings.directory(), settings.database())) {
            BackupManifest manifest = Restore.into(database, file, Instant.now().getEpochSecond());
            System.out.println("Restored " + proof(manifest) + ", as of " + Instant.ofEpochSecond(manifest.takenAt())
                    + ". Start the server on it.");
            return 0;
        }
    }

    static String proof(BackupManifest manifest) {
        return manifest.rows() + " rows in " + manifest.tables().size() + " tables, each read back and compared";
    }
}
