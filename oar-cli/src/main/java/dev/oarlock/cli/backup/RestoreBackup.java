package dev.oarlock.cli.backup;

import dev.oarlock.cli.backend.ServerOptions;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.backup.Restore;
import dev.oarlock.server.store.backup.RestoreSafeguards;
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
        description =
                "Fill a new database from a backup, with the server stopped. A damaged one is moved aside, and none is written over.",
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
        long now = Instant.now().getEpochSecond();
        try (FileChannel unused = server.lock()) {
            if (settings.database().isEmpty()) {
                Database.setAsideIfDamaged(settings.directory(), now)
                        .ifPresent(
                                folder -> System.out.println("Moved what was left of the database to " + folder + "."));
            }
            try (Database database = Database.connect(settings.directory(), settings.database())) {
                System.out.print(report(Restore.recover(database, file, now)));
            }
            return 0;
        }
    }

    private static String report(Restore.Restored restored) {
        RestoreSafeguards.Summary taken = restored.safeguards();
        return """
   Restored %s, as of %s.
   The next job's id is %s, so that none is used twice.
   %s waiting job(s) go on hold, since they may have run meanwhile. "oarresume --restored" releases them.
   %s running job(s) carry on, or get the status that their nodes remember.
   Start the server. "oar strays" then lists the runs that began after the backup.
   """.formatted(
                        proof(restored.manifest()),
                        Instant.ofEpochSecond(restored.manifest().takenAt()),
                        taken.nextJob(),
                        taken.held(),
                        taken.running());
    }

    static String proof(BackupManifest manifest) {
        return manifest.rows() + " rows in " + manifest.tables().size() + " tables, each read back and compared";
    }
}
