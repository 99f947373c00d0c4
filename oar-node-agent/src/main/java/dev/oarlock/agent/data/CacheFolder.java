package dev.oarlock.agent.data;

import dev.oarlock.core.data.Input;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.Codec;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of a node's input cache: a folder for each copy, closed to users, and beside it a label file that is
 * written last. Nothing is synced, so a label counts only in the boot that wrote it.
 */
final class CacheFolder {
    private static final Logger LOG = LoggerFactory.getLogger(CacheFolder.class);
    private static final Codec<CachedCopy.Label> LABELS = new Codec<>(CachedCopy.Label.class);
    private static final String PREFIX = "oar-input-";
    private static final int CHUNK = 1 << 16;

    private final Path root;
    private final String boot;
    private CompletableFuture<Void> swept = CompletableFuture.completedFuture(null);

    /** Told of each piece before it is written. */
    interface ChunkListener {
        void advance(int bytes) throws IOException, InterruptedException;
    }

    CacheFolder(Path root) throws IOException {
        this.root = root;
        boot = Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        makePassable(root);
        // In a folder that anyone may write to, a user could have made it first.
        if (!Files.getOwner(root, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(Path.of("/proc/self/stat")))) {
            throw new IOException("the node's cache " + root + " does not belong to the agent's user");
        }
    }

    private static void makePassable(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            makePassable(Objects.requireNonNull(folder.getParent()));
            setMode(Files.createDirectories(folder), "rwx--x--x");
        }
    }

    long diskBytes() {
        return root.toFile().getTotalSpace();
    }

    long freeBytes() {
        return root.toFile().getUsableSpace();
    }

    /** The complete copies that an earlier agent left. The rest is removed in the background. */
    List<CachedCopy> found() throws IOException {
        List<CachedCopy> copies = new ArrayList<>();
        List<Path> remains = new ArrayList<>();
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(root, PREFIX + "*")) {
            for (Path folder : folders) {
                if (Files.isDirectory(folder)) {
                    complete(folder).ifPresentOrElse(copies::add, () -> remains.add(folder));
                }
            }
        }
        swept = CompletableFuture.runAsync(() -> remains.forEach(CacheFolder::remove), Background::run);
        return copies;
    }

    /** Until then the disk looks fuller than it is. */
    void awaitSweep() {
        swept.join();
    }

    private Optional<CachedCopy> complete(Path folder) {
        try {
            CachedCopy.Label label = LABELS.decode(Files.readAllBytes(labelOf(folder)));
            long usedAt = Files.getLastModifiedTime(labelOf(folder)).toMillis();
            return label.boot().equals(boot) ? Optional.of(new CachedCopy(folder, label, usedAt)) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Nothing of it is on disk yet. */
    CachedCopy planned(String path, SourceReader.Survey survey) {
        return new CachedCopy(
                root.resolve(PREFIX + UUID.randomUUID()),
                new CachedCopy.Label(path, survey.stamp(), survey.bytes(), boot),
                System.currentTimeMillis());
    }

    /** Writes the copy, and labels it if the source was the same before, during and after. */
    void fill(CachedCopy copy, SourceReader sources, StagingTask task, ChunkListener progress)
            throws IOException, InterruptedException {
        Files.createDirectory(
                copy.folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path top = copy.folder.resolve(Input.fileName(copy.path()));
        List<Path> folders = new ArrayList<>();
        byte[] chunk = new byte[CHUNK];
        SourceReader.Survey read = sources.read(task, copy.path(), copy.bytes(), (entry, contents) -> {
            Path target = top.resolve(entry.name()).normalize();
            if (!target.startsWith(top.normalize())) {
                throw new IOException("a name in it leads out of it");
            }
            if (entry.folder()) {
                folders.add(Files.createDirectory(target));
            } else {
                write(target, entry, contents, chunk, progress);
            }
        });
        if (!read.stamp().equals(copy.label.stamp()) || !read.equals(sources.survey(task, copy.path(), copy.bytes()))) {
            throw new IOException("it changed during the copy; submit again once nothing writes to it");
        }
        for (Path folder : folders) {
            setMode(folder, "r-xr-xr-x");
        }
        Files.write(labelOf(copy.folder), LABELS.encode(copy.label));
    }

    private static void write(
            Path file, SourceReader.SourceFile entry, InputStream in, byte[] chunk, ChunkListener progress)
            throws IOException, InterruptedException {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
            for (long left = entry.size(); left > 0; ) {
                int got = in.read(chunk, 0, (int) Math.min(left, chunk.length));
                if (got < 0) {
                    throw new EOFException("it changed during the copy");
                }
                progress.advance(got);
                out.write(chunk, 0, got);
                left -= got;
            }
        }
        setMode(file, entry.executable() ? "r-xr-xr-x" : "r--r--r--");
    }

    private static void setMode(Path path, String mode) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }

    static void touch(CachedCopy copy) {
        copy.usedAtMillis = System.currentTimeMillis();
        var unused = labelOf(copy.folder).toFile().setLastModified(copy.usedAtMillis);
    }

    /** The label goes first, so that half of a copy is never taken for a whole one. */
    static void remove(Path folder) {
        try {
            Files.deleteIfExists(labelOf(folder));
            removeTree(folder);
        } catch (IOException e) {
            LOG.warn("Cannot remove all of {}: {}", folder, e.toString());
        }
    }

    private static void removeTree(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            setMode(path, "rwx------");
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
                for (Path entry : entries) {
                    removeTree(entry);
                }
            }
        }
        Files.deleteIfExists(path);
    }

    private static Path labelOf(Path folder) {
        return folder.resolveSibling(folder.getFileName() + ".label");
    }
}
