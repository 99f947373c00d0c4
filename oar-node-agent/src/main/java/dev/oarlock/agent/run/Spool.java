package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.ResourceFiles;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.Secrets;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The agent's record of its runs on disk, which outlives the agent. A folder for each run on each node. It holds the
 * {@link RunRecord}, the supervisor's status and socket, and the two files that the job reads. Nothing here is synced:
 * only a crash of the host loses it, and that ends the runs too.
 */
final class Spool {
    static final String NODE_FILE = "nodes";
    static final String PROPERTIES_FILE = "resources";

    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
    private static final String VERSION = "1";
    private static final String RECORD = "run";
    private static final String STATUS = "status";
    private static final String CONTROL = "control";
    private static final Codec<RunRecord> RECORDS = new Codec<>(RunRecord.class);
    private static final Set<PosixFilePermission> PASSABLE = PosixFilePermissions.fromString("rwx--x--x");
    private static final Set<PosixFilePermission> READABLE = PosixFilePermissions.fromString("rw-r--r--");
    static final FileAttribute<Set<PosixFilePermission>> PRIVATE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    private static final Set<OpenOption> NEW = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);

    private final Path root;

    Spool(Path root) throws IOException {
        this.root = Files.createDirectories(root);
        Files.setPosixFilePermissions(root, PASSABLE);
        Path version = root.resolve("version");
        if (!Files.exists(version)) {
            Secrets.save(version, (VERSION + "\n").getBytes(UTF_8));
        }
        String found = Files.readString(version).strip();
        if (!found.equals(VERSION)) {
            throw Refusal.malformed("The spool " + root + " has format " + Excerpt.of(found)
                    + ", and this release reads format " + VERSION + ". Run the release of Oarlock that wrote it.");
        }
    }

    Path root() {
        return root;
    }

    Path folder(String name) {
        return root.resolve(name);
    }

    /** The record comes last, so a folder that has one is complete. */
    void create(String name, RunRecord record) throws IOException {
        Path folder = Files.createDirectory(folder(name));
        Files.setPosixFilePermissions(folder, PASSABLE);
        publish(folder.resolve(NODE_FILE), ResourceFiles.nodes(record.spec().hosts()));
        publish(
                folder.resolve(PROPERTIES_FILE),
                ResourceFiles.properties(record.spec().hosts()));
        writePrivate(folder.resolve(RECORD), RECORDS.encode(record));
    }

    /** Writes a file that the job can read. */
    static void publish(Path file, String text) throws IOException {
        Files.writeString(file, text);
        Files.setPosixFilePermissions(file, READABLE);
    }

    static void writePrivate(Path file, byte[] bytes) throws IOException {
        try (OutputStream out = Channels.newOutputStream(Files.newByteChannel(file, NEW, PRIVATE))) {
            out.write(bytes);
        }
    }

    /** The records that an earlier agent left, by folder. */
    Map<String, RunRecord> records() throws IOException {
        Map<String, RunRecord> records = new TreeMap<>();
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(root, Files::isDirectory)) {
            for (Path folder : folders) {
                String name = folder.getFileName().toString();
                try {
                    records.put(name, RECORDS.decode(Files.readAllBytes(folder.resolve(RECORD))));
                } catch (IOException e) {
                    if (Files.exists(folder.resolve(CONTROL))) {
                        LOG.error(
                                "Left the run in {} alone, since its record cannot be read: {}", folder, e.toString());
                    } else {
                        delete(name); // It was half made or half deleted.
                    }
                }
            }
        }
        return records;
    }

    RunStatus status(String name) {
        try (InputStream in = new FileInputStream(folder(name).resolve(STATUS).toFile())) {
            return RunStatus.parse(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            return RunStatus.NOTHING;
        }
    }

    /** Adds to the status what the agent found after the supervisor's end. */
    void append(String name, String line) {
        try (OutputStream out =
                new FileOutputStream(folder(name).resolve(STATUS).toFile(), true)) {
            out.write(("\n" + line + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            LOG.warn("Cannot write to the spool: {}", e.getMessage());
        }
    }

    /** The record goes first: with it and without the rest, the run would look as if it had yet to start. */
    void delete(String name) {
        File folder = folder(name).toFile();
        new File(folder, RECORD).delete();
        File[] files = folder.listFiles();
        for (File file : files == null ? new File[0] : files) {
            file.delete();
        }
        if (!folder.delete() && folder.exists()) {
            LOG.warn("Cannot remove {}", folder);
        }
    }
}
