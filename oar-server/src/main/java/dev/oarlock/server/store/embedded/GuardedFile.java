package dev.oarlock.server.store.embedded;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.oarlock.wire.link.Secrets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePathWrapper;
import org.jspecify.annotations.Nullable;

/**
 * H2's file, which after any crash opens exactly as it was at the last {@link #seal}.
 *
 * <p>H2 writes new chunks over dead ones, and takes a chunk for whole if its first and last blocks are. A power cut can keep those two and
 * lose one between. So before an extent is first overwritten, its old bytes are synced to an undo file, and opening puts them
 * back. The {@link FileSums} tell which of those copies are whole and current, and whether the file has been damaged since.
 */
public final class GuardedFile extends FileBaseDefault {
    static final String SCHEME = "guarded";

    private static final int UNDO_ENTRY = Integer.BYTES + FileSums.EXTENT;

    /** Closing a second descriptor of a file would drop this process's lock on it, so all readers share the first. */
    private static final Map<Path, GuardedFile> OPEN = new ConcurrentHashMap<>();

    private final Path path;
    private final FileChannel file;
    private final FileChannel undo;
    private final BitSet changed = new BitSet();
    private @Nullable FileSums sealed;
    private long undoLength;
    private boolean broken;
    private boolean sealOnClose;

    /** H2's idea of the length. The file is only cut at the next seal. */
    private volatile long length;

    /** What H2 makes, by reflection, of a path with the scheme. */
    public static final class GuardedPath extends FilePathWrapper {
        @Override
        public String getScheme() {
            return SCHEME;
        }

        @Override
        public FileChannel open(String mode) throws IOException {
            return name.endsWith(".mv.db")
                    ? new GuardedFile(Path.of(getBase().name))
                    : getBase().open(mode);
        }
    }

    private interface ExtentReader {
        void read(int extent, ByteBuffer contents) throws IOException;
    }

    private GuardedFile(Path path) throws IOException {
        this.path = path;
        this.file = FileChannel.open(path, CREATE, READ, WRITE);
        this.undo = openPrivate(undoPath(path));
    }

    /** For a file that holds users' rows. Its name is durable when this returns. */
    static FileChannel openPrivate(Path path) throws IOException {
        if (Files.notExists(path)) {
            Secrets.save(path, new byte[0]);
        }
        return FileChannel.open(path, READ, WRITE);
    }

    private static Path undoPath(Path path) {
        return path.resolveSibling("oarlock.undo");
    }

    static GuardedFile openAt(Path path) throws IOException {
        GuardedFile open = OPEN.get(path);
        if (open == null) {
            throw new IOException(path + " has been closed");
        }
        return open;
    }

    /** H2 locks the file before it reads any of it, and only the lock's holder may roll it back. */
    @Override
    public synchronized @Nullable FileLock tryLock(long position, long size, boolean shared) throws IOException {
        FileLock lock = file.tryLock(position, size, shared);
        if (lock != null) {
            try {
                rollBack();
            } catch (DamagedDatabase damage) {
                // H2 closes the file only after this kind of exception.
                throw new IOException(damage);
            }
            OPEN.put(path, this);
        }
        return lock;
    }

    private void rollBack() throws IOException {
        FileSums sums = FileSums.load(path).orElse(null);
        if (sums != null) {
            readUndo(undo, sums, (extent, old) -> FileSums.write(file, (long) extent * FileSums.EXTENT, old));
        }
        if (sums == null || sums.wasRewritten(file)) {
            length = file.size();
        } else {
            check(path, file);
            sealed = sums;
            length = sums.length();
        }
        makeDurable();
    }

    private static void readUndo(FileChannel undo, FileSums sums, ExtentReader reader) throws IOException {
        for (long at = 0; at + UNDO_ENTRY <= undo.size(); at += UNDO_ENTRY) {
            ByteBuffer entry = FileSums.read(undo, at, UNDO_ENTRY);
            int extent = entry.remaining() == UNDO_ENTRY ? entry.getInt() : -1;
            if (extent >= 0
                    && extent < sums.extents()
                    && sums.matches(extent, entry.limit(Integer.BYTES + sums.size(extent)))) {
                reader.read(extent, entry);
            }
        }
    }

    /** Reads the whole file, and throws if it is damaged. A server may be writing it meanwhile, in this process or another. */
    public static void check(Path path) throws IOException {
        GuardedFile open = OPEN.get(path);
        Optional<FileSums> sums = FileSums.load(path);
        if (open != null) {
            check(path, open.file);
        } else if (Files.notExists(path)
                ? sums.isPresent()
                : Files.size(path) == 0 && sums.map(FileSums::length).orElse(1L) > 0) {
            throw new DamagedDatabase(path + " is missing or empty");
        } else if (sums.isPresent()) {
            try (FileChannel file = FileChannel.open(path, READ)) {
                if (!sums.get().wasRewritten(file)) {
                    check(path, file);
                }
            }
        }
    }

    private static void check(Path path, FileChannel file) throws IOException {
        FileSums sums =
                FileSums.load(path).orElseThrow(() -> new DamagedDatabase(FileSums.pathFor(path) + " has gone"));
        BitSet suspects = new BitSet();
        suspects.set(0, sums.extents());
        while (true) {
            for (int extent : suspects.stream().toArray()) {
                suspects.set(extent, extent < sums.extents() && !sums.matches(extent, sums.read(file, extent)));
            }
            if (!suspects.isEmpty() && Files.exists(undoPath(path))) {
                try (FileChannel undo = FileChannel.open(undoPath(path), READ)) {
                    readUndo(undo, sums, (extent, old) -> suspects.clear(extent));
                }
            }
            if (suspects.isEmpty()) {
                return;
            }
            // A seal saves the sums before it empties the undo file, so with the same sums no copy has been missed.
            FileSums now = FileSums.load(path).orElse(sums);
            if (now.isSameAs(sums)) {
                throw damage(path, file.size(), sums, suspects.nextSetBit(0));
            }
            sums = now;
        }
    }

    private static DamagedDatabase damage(Path path, long size, FileSums sums, int extent) {
        return new DamagedDatabase(
                size < sums.length()
                        ? path + " has " + size + " bytes, where it had " + sums.length()
                        : path + " is not as it was written, in the 64 KiB from byte "
                                + (long) extent * FileSums.EXTENT);
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Readers must not wait for a seal.
    public int read(ByteBuffer into, long position) throws IOException {
        return file.read(into, position);
    }

    @Override
    public synchronized int write(ByteBuffer contents, long position) throws IOException {
        int count = contents.remaining();
        boolean wasBroken = broken;
        broken = true;
        keepOld((int) (position / FileSums.EXTENT), (int) ((position + count - 1) / FileSums.EXTENT));
        FileSums.write(file, position, contents);
        length = Math.max(length, position + count);
        broken = wasBroken;
        return count;
    }

    private void keepOld(int first, int last) throws IOException {
        FileSums sums = Objects.requireNonNull(sealed);
        long before = undoLength;
        for (int extent = first; extent <= last && extent < sums.extents(); extent++) {
            if (!changed.get(extent)) {
                ByteBuffer old = sums.read(file, extent);
                // Summing it anew would hide the damage.
                if (!sums.matches(extent, old)) {
                    throw new IOException(damage(path, file.size(), sums, extent));
                }
                FileSums.write(
                        undo,
                        undoLength,
                        ByteBuffer.allocate(UNDO_ENTRY).putInt(extent).put(old).clear());
                undoLength += UNDO_ENTRY;
            }
        }
        if (undoLength > before) {
            undo.force(false);
        }
        changed.set(first, last + 1);
    }

    @Override
    public long size() {
        return length;
    }

    @Override
    protected void implTruncate(long size) {
        length = Math.min(length, size);
    }

    /** H2 also syncs in the middle of transactions, and a crash must not come back to such a moment. */
    @Override
    public void force(boolean metaData) {}

    /** Makes the file as it is now the one that a crash comes back to. {@code begun} runs once no write can get in first. */
    synchronized void seal(Runnable begun) throws IOException {
        begun.run();
        if (broken) {
            throw new IOException("a write to " + path + " has failed");
        }
        if (!changed.isEmpty() || length != Objects.requireNonNull(sealed).length()) {
            // After a failure there is no telling which sums are on the disk, so only opening the file again is safe.
            broken = true;
            makeDurable();
            broken = false;
        }
    }

    private void makeDurable() throws IOException {
        file.force(false);
        FileSums sums = FileSums.of(file, length, sealed, changed);
        sums.save(path);
        sealed = sums;
        changed.clear();
        file.truncate(length);
        undo.truncate(0);
        undoLength = 0;
    }

    synchronized boolean isBroken() {
        return broken;
    }

    /** For an orderly stop, with no transaction under way. */
    synchronized void sealOnClose() {
        sealOnClose = true;
    }

    @Override
    protected synchronized void implCloseChannel() throws IOException {
        OPEN.remove(path, this);
        try (file;
                undo) {
            if (sealOnClose && !broken) {
                seal(() -> {});
            }
        }
    }
}
