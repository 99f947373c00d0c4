package dev.oarlock.server.store.embedded;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The controller's commits since H2 last wrote its file. Syncing a few statements here costs far less than having H2 write every page that
 * they touch.
 *
 * <p>Two files take turns, and one is written over only when all its records are in H2's file. A record is a magic number, a length, a
 * checksum, the revisions that it leads from and to, and its statements as JSON.
 */
public final class RedoLog implements AutoCloseable {
    /** The last byte is the format's version. JSON has no zero byte, so no user's text can look like a record. */
    private static final int MAGIC = 0x4f4c0001;

    private static final int SUMMED_FROM = 3 * Integer.BYTES;
    private static final int HEADER = SUMMED_FROM + 2 * Long.BYTES;
    private static final long TURN_BYTES = 1 << 20;

    private final List<FileChannel> files = new ArrayList<>();
    private final long[] lastRevisions = new long[2];
    private int current;
    private long position;

    public record LoggedCommit(long from, long to, ByteBuffer statements) {}

    RedoLog(Path directory) throws IOException {
        for (String name : List.of("oarlock.redo1", "oarlock.redo2")) {
            files.add(GuardedFile.openPrivate(directory.resolve(name)));
        }
    }

    /** Returns when the record is on disk. H2's file has all revisions up to {@code sealed}. */
    void append(long from, long to, byte[] statements, long sealed) throws IOException {
        if (position > TURN_BYTES && lastRevisions[1 - current] <= sealed) {
            current = 1 - current;
            position = 0;
            // The rest stays, since a sync is quicker where the length does not change.
            files.get(current).truncate(2 * TURN_BYTES);
        }
        ByteBuffer record = ByteBuffer.allocate(HEADER + statements.length);
        record.putInt(MAGIC)
                .putInt(record.capacity())
                .putInt(0)
                .putLong(from)
                .putLong(to)
                .put(statements)
                .flip();
        record.putInt(2 * Integer.BYTES, FileSums.sum(record.slice(SUMMED_FROM, record.limit() - SUMMED_FROM)));
        FileSums.write(files.get(current), position, record);
        files.get(current).force(false);
        position += record.limit();
        lastRevisions[current] = to;
    }

    /** The commits after a revision, in order. The last may have been torn, but one that is missing before another is damage. */
    List<LoggedCommit> after(long revision) throws IOException {
        NavigableMap<Long, LoggedCommit> found = new TreeMap<>();
        for (FileChannel file : files) {
            ByteBuffer bytes = FileSums.read(file, 0, Math.toIntExact(file.size()));
            for (int at = 0; at + HEADER <= bytes.limit(); at++) {
                int length = bytes.getInt(at) == MAGIC ? bytes.getInt(at + Integer.BYTES) : 0;
                if (length >= HEADER
                        && length <= bytes.limit() - at
                        && bytes.getInt(at + 2 * Integer.BYTES)
                                == FileSums.sum(bytes.slice(at + SUMMED_FROM, length - SUMMED_FROM))) {
                    long from = bytes.getLong(at + SUMMED_FROM);
                    found.put(
                            from,
                            new LoggedCommit(
                                    from,
                                    bytes.getLong(at + SUMMED_FROM + Long.BYTES),
                                    bytes.slice(at + HEADER, length - HEADER)));
                    at += length - 1;
                }
            }
        }
        long reached = revision;
        for (LoggedCommit commit : found.tailMap(revision, true).values()) {
            if (commit.from() != reached) {
                throw new DamagedDatabase(
                        "the changes from revision " + reached + " to " + commit.from() + " are lost");
            }
            reached = commit.to();
        }
        return List.copyOf(found.tailMap(revision, true).values());
    }

    @Override
    public void close() throws IOException {
        for (FileChannel file : files) {
            file.close();
        }
    }
}
