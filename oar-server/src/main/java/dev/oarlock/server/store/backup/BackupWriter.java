package dev.oarlock.server.store.backup;

import dev.oarlock.core.json.Json;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.store.Database;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/** Writes every table as it was at one moment, while the server goes on. */
public final class BackupWriter {
    private BackupWriter() {}

    /** The file appears whole or not at all, and only its owner can read it: it holds keys and users' variables. */
    public static BackupManifest write(Database database, Path file, long now) throws IOException {
        Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", "");
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE);
                ZipOutputStream zip =
                        new ZipOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)))) {
            zip.setLevel(Deflater.BEST_SPEED);
            BackupManifest manifest =
                    new BackupManifest(BackupManifest.FORMAT, database.version(), now, export(database, zip));
            zip.putNextEntry(new ZipEntry(BackupManifest.ENTRY));
            zip.write(Json.writer().withDefaultPrettyPrinter().writeValueAsBytes(manifest));
            zip.finish();
            zip.flush();
            channel.force(true);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return manifest;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static List<BackupManifest.Contents> export(Database database, ZipOutputStream zip) throws IOException {
        List<BackupManifest.Contents> tables = new ArrayList<>();
        OutputStream out = new BufferedOutputStream(zip, 1 << 16);
        try (Handle handle = database.atOneMoment()) {
            try {
                for (String table : TableCopy.tables(handle)) {
                    zip.putNextEntry(new ZipEntry(BackupManifest.Contents.entry(table)));
                    tables.add(TableCopy.export(handle, table, out));
                    out.flush();
                }
            } finally {
                handle.rollback();
            }
        } catch (SQLException | JdbiException e) {
            throw new IOException("cannot read the database: " + e.getMessage(), e);
        }
        return tables;
    }
}
