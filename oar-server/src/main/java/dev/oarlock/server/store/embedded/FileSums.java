package dev.oarlock.server.store.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.oarlock.wire.link.Secrets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** What H2's file was at its last checkpoint: its length, and a checksum of its header and of each extent. */
final class FileSums {
    static final int EXTENT = 64 << 10;

    private static final int VERSION = 1;
    private static final int HEADER_BLOCK = 4096;
    private static final int FIXED_BYTES = 16;

    /** The version, the length, the header's sum, the extents' sums, and a sum of all that. */
    private final ByteBuffer bytes;

    private FileSums(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    static Path pathFor(Path file) {
        return file.resolveSibling("oarlock.sums");
    }

    /** Empty for a new file, and for one from before there were sums. */
    static Optional<FileSums> load(Path file) throws IOException {
        if (Files.notExists(pathFor(file))) {
            return Optional.empty();
        }
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(pathFor(file)));
        int end = bytes.limit() - Integer.BYTES;
        if (end < FIXED_BYTES || bytes.getInt(0) != VERSION || bytes.getInt(end) != sum(bytes.slice(0, end))) {
            throw new DamagedDatabase(
                    pathFor(file) + " cannot be read (removing it makes the server trust the database unchecked)");
        }
        return Optional.of(new FileSums(bytes));
    }

    /** Reads only the extents that have changed since the earlier sums, or all if there are none. */
    static FileSums of(FileChannel file, long length, @Nullable FileSums earlier, BitSet changed) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES + (extents(length) + 1) * Integer.BYTES);
        bytes.putInt(VERSION).putLong(length).putInt(sum(header(file)));
        for (int extent = 0; extent < extents(length); extent++) {
            boolean same = earlier != null
                    && !changed.get(extent)
                    && (extent + 1L) * EXTENT <= Math.min(length, earlier.length());
            bytes.putInt(
                    earlier != null && same
                            ? earlier.sumOf(extent)
                            : sum(read(file, (long) extent * EXTENT, size(extent, length))));
        }
        return new FileSums(bytes.putInt(sum(bytes.slice(0, bytes.position()))).flip());
    }

    void save(Path file) throws IOException {
        byte[] contents = new byte[bytes.limit()];
        bytes.get(0, contents);
        Secrets.save(pathFor(file), contents);
    }

    long length() {
        return bytes.getLong(Integer.BYTES);
    }

    int extents() {
        return extents(length());
    }

    /** The extent as it is now, cut to the length that it had. */
    ByteBuffer read(FileChannel file, int extent) throws IOException {
        return read(file, (long) extent * EXTENT, size(extent));
    }

    int size(int extent) {
        return size(extent, length());
    }

    boolean matches(int extent, ByteBuffer contents) {
        return extent >= 0
                && extent < extents()
                && contents.remaining() == size(extent)
                && sum(contents) == sumOf(extent);
    }

    /** Whether the file has a sound header that is not the one summed here, as it has once another H2 has opened and closed it. */
    boolean wasRewritten(FileChannel file) throws IOException {
        ByteBuffer header = header(file);
        return header.remaining() == 2 * HEADER_BLOCK
                && sum(header) != bytes.getInt(Integer.BYTES + Long.BYTES)
                && ISO_8859_1.decode(header.slice(0, HEADER_BLOCK)).toString().matches("(?s)H:.*,clean:1,.*")
                && header.slice(0, HEADER_BLOCK).equals(header.slice(HEADER_BLOCK, HEADER_BLOCK));
    }

    boolean isSameAs(FileSums other) {
        return bytes.equals(other.bytes);
    }

    private int sumOf(int extent) {
        return bytes.getInt(FIXED_BYTES + extent * Integer.BYTES);
    }

    private static ByteBuffer header(FileChannel file) throws IOException {
        return read(file, 0, 2 * HEADER_BLOCK);
    }

    private static int extents(long length) {
        return (int) ((length + EXTENT - 1) / EXTENT);
    }

    private static int size(int extent, long length) {
        return (int) Math.min(EXTENT, length - (long) extent * EXTENT);
    }

    /** Fewer bytes if the file ends sooner. */
    static ByteBuffer read(FileChannel file, long position, int size) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(size);
        while (buffer.hasRemaining() && file.read(buffer, position + buffer.position()) >= 0) {}
        return buffer.flip();
    }

    static void write(FileChannel file, long position, ByteBuffer contents) throws IOException {
        for (long at = position; contents.hasRemaining(); ) {
            at += file.write(contents, at);
        }
    }

    static int sum(ByteBuffer contents) {
        CRC32C sum = new CRC32C();
        sum.update(contents.duplicate());
        return (int) sum.getValue();
    }
}
