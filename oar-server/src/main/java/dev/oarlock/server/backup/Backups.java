package dev.oarlock.server.backup;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.config.BackupSettings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.backup.BackupWriter;
import dev.oarlock.server.store.backup.Restore;
import dev.oarlock.server.store.embedded.DamagedDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The server's folder of backups: when the next is due, and which to let go. */
public final class Backups {
    private static final Duration BETWEEN_LOOKS = Duration.ofMinutes(10);
    private static final DateTimeFormatter NAME =
            DateTimeFormatter.ofPattern("'oarlock-'uuuuMMdd-HHmmss'.zip'").withZone(ZoneOffset.UTC);

    private final Database database;
    private final BackupSettings settings;
    private final Controller controller;

    public record TakenBackup(Path file, BackupManifest manifest) {}

    public Backups(Database database, BackupSettings settings, Controller controller) {
        this.database = database;
        this.settings = settings;
        this.controller = controller;
    }

    /** The folder tells when the last was taken, so restarts neither skip nor repeat one. */
    public void schedule(Routines routines) {
        routines.every("backup", BETWEEN_LOOKS, this::takeIfDue);
    }

    /** It runs on a thread of its own, since a large database takes minutes. */
    public CompletableFuture<TakenBackup> take(Caller caller) {
        caller.checkAdministrator("take a backup");
        return CompletableFuture.supplyAsync(
                this::take, task -> Threads.named("backup").newThread(task).start());
    }

    synchronized void takeIfDue() {
        Instant due = Instant.ofEpochSecond(controller.now()).minus(settings.every());
        if (!settings.every().isZero()
                && lastTaken(settings.folder()).filter(due::isBefore).isEmpty()) {
            take();
        }
    }

    private synchronized TakenBackup take() {
        long now = controller.now();
        Path file = settings.folder().resolve(NAME.format(Instant.ofEpochSecond(now)));
        try {
            Files.createDirectories(settings.folder());
            database.checkFiles();
            BackupManifest manifest = BackupWriter.write(database, file, now);
            long lastJob = Restore.lastJobOf(file);
            List<Path> older = files(settings.folder()).stream()
                    .filter(other -> !other.equals(file))
                    .toList();
            for (Path old : older.subList(0, Math.max(0, older.size() + 1 - settings.kept()))) {
                // One that knows of later jobs than the new one is of a database that this one has wrongly replaced.
                if (Restore.lastJobOf(old) <= lastJob) {
                    Files.delete(old);
                }
            }
            return new TakenBackup(file, manifest);
        } catch (IOException e) {
            throw failure("the backup to " + file + " failed: " + e.getMessage() + "; see to backup_folder");
        } catch (DamagedDatabase damage) {
            throw failure("no backup was taken, since " + damage.getMessage());
        }
    }

    private Refusal failure(String message) {
        controller.change(tx -> tx.siteEvent("BACKUP_FAILED", message));
        return Refusal.wrongState(message);
    }

    /** Oldest first. Other files in the folder are left alone. */
    private static List<Path> files(Path folder) {
        String[] names = folder.toFile().list((parent, name) -> name.matches("oarlock-\\d{8}-\\d{6}\\.zip"));
        return names == null
                ? List.of()
                : Arrays.stream(names).sorted().map(folder::resolve).toList();
    }

    public static Optional<Instant> lastTaken(Path folder) {
        return files(folder).stream()
                .map(file -> NAME.parse(file.getFileName().toString(), Instant::from))
                .max(Comparator.naturalOrder());
    }
}
