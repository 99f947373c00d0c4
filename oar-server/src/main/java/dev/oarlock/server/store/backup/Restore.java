package dev.oarlock.server.store.backup;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Store;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.BiFunction;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/** Fills a database that no server has used from a backup, and proves each table by reading it back. */
public final class Restore {
    private static final String LEADER = "leader";

    private Restore() {}

    public record Restored(BackupManifest manifest, RestoreSafeguards.Summary safeguards) {}

    /** For a site that may have gone on after the backup. One that is interrupted leaves a database that servers refuse, and can be run again. */
    public static Restored recover(Database database, Path file, long now) throws IOException {
        long lastJob = database.lastKnownJob();
        return fill(
                database,
                file,
                now,
                (handle, manifest) -> new Restored(manifest, RestoreSafeguards.apply(handle, lastJob, now)));
    }

    /** An exact copy, for a site that has stood still since the backup. */
    public static BackupManifest copy(Database database, Path file, long now) throws IOException {
        return fill(database, file, now, (handle, manifest) -> manifest);
    }

    private static <T> T fill(Database database, Path file, long now, BiFunction<Handle, BackupManifest, T> last)
            throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            BackupManifest manifest = Json.reader().readValue(open(zip, BackupManifest.ENTRY), BackupManifest.class);
            if (manifest.format() != BackupManifest.FORMAT || !database.knows(manifest.schema())) {
                throw Refusal.malformed(file + " is from a later release of Oarlock; restore it with that one");
            }
            refuseIfUsed(database);
            database.migrateTo(manifest.schema());
            database.writeDurably(handle -> handle.execute("UPDATE leader SET epoch = ?", Store.HALF_RESTORED));
            long epoch;
            try (Handle handle = database.jdbi().open()) {
                epoch = load(handle, zip, manifest);
            }
            database.migrate();
            T result = database.writeAndGet(handle -> {
                // Agents refuse a lower epoch than they have seen, and they have seen those since the backup.
                handle.execute("UPDATE leader SET epoch = ?", Math.max(epoch, now));
                return last.apply(handle, manifest);
            });
            database.markHighWater();
            return result;
        } catch (ZipException | EOFException | JsonProcessingException e) {
            throw Refusal.malformed(file + " is damaged, or is no backup of Oarlock's; try another");
        } catch (SQLException | JdbiException e) {
            throw new IOException("cannot fill the database: " + e.getMessage(), e);
        }
    }

    private static void refuseIfUsed(Database database) {
        boolean used = database.jdbi()
                .withHandle(handle -> TableCopy.tables(handle).contains(LEADER)
                        && handle.select("SELECT 1 FROM leader WHERE epoch > 0")
                                .mapTo(Integer.class)
                                .findOne()
                                .isPresent());
        if (used) {
            throw Refusal.wrongState(
                    "that database has been in use, and nothing is written over; name a new directory with --dir, or"
                            + " an empty database with --db");
        }
    }

    /** Returns the epoch of the backup, and leaves the database marked as half restored. */
    private static long load(Handle handle, ZipFile zip, BackupManifest manifest) throws IOException, SQLException {
        BackupManifest.Contents leader = null;
        for (BackupManifest.Contents contents : manifest.tables()) {
            if (contents.table().equals(LEADER)) {
                leader = contents;
            } else {
                loadTable(handle, zip, contents);
            }
        }
        if (leader == null) {
            throw new ZipException("it lacks a table");
        }
        handle.begin();
        try {
            loadTable(handle, zip, leader);
            long epoch =
                    handle.select("SELECT epoch FROM leader").mapTo(Long.class).one();
            handle.execute("UPDATE leader SET epoch = ?", Store.HALF_RESTORED);
            handle.commit();
            return epoch;
        } finally {
            if (handle.isInTransaction()) {
                handle.rollback();
            }
        }
    }

    private static void loadTable(Handle handle, ZipFile zip, BackupManifest.Contents contents)
            throws IOException, SQLException {
        TableCopy.load(handle, contents, open(zip, BackupManifest.Contents.entry(contents.table())));
        if (!TableCopy.export(handle, contents.table(), OutputStream.nullOutputStream())
                .equals(contents)) {
            throw new IOException("the table " + contents.table() + " does not read back as it was backed up;"
                    + " the backup is damaged, so try another");
        }
    }

    private static InputStream open(ZipFile zip, String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new ZipException("it lacks " + name);
        }
        return zip.getInputStream(entry);
    }

    /** The last job id that had been given out when a backup was taken, or 0 if the file cannot be read. */
    public static long lastJobOf(Path file) {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            BackupManifest manifest = Json.reader().readValue(open(zip, BackupManifest.ENTRY), BackupManifest.class);
            JsonNode row = Json.reader().readTree(open(zip, BackupManifest.Contents.entry(LEADER)));
            return manifest.tables().stream()
                    .filter(table -> table.table().equals(LEADER))
                    .mapToLong(table ->
                            row.path(table.columns().indexOf("last_job")).asLong())
                    .sum();
        } catch (IOException e) {
            return 0;
        }
    }
}
