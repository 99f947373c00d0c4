package dev.oarlock.cli.split;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Appends to many files through buffers of a fixed size in all. Only one is open at a time, whatever the ulimit. */
final class ShardFiles {
    private static final int ALL_BUFFERS = 48 << 20;
    private static final int LARGEST_BUFFER = 1 << 19;

    private final Path[] paths;
    private final byte[][] buffers;
    private final int[] filled;

    ShardFiles(Path[] paths, byte[] header) throws IOException {
        this.paths = paths;
        buffers = new byte[paths.length][Math.min(LARGEST_BUFFER, ALL_BUFFERS / paths.length)];
        filled = new int[paths.length];
        for (Path path : paths) {
            Files.write(path, header, StandardOpenOption.CREATE_NEW);
        }
    }

    /** False if the input ends first. */
    boolean copy(InputStream in, int size, int shard) throws IOException {
        byte[] buffer = buffers[shard];
        for (int left = size; left > 0; ) {
            int read = in.read(buffer, filled[shard], Math.min(left, buffer.length - filled[shard]));
            if (read < 0) {
                return false;
            }
            left -= read;
            filled[shard] += read;
            if (filled[shard] == buffer.length) {
                flush(shard);
            }
        }
        return true;
    }

    void flush() throws IOException {
        for (int shard = 0; shard < paths.length; shard++) {
            flush(shard);
        }
    }

    private void flush(int shard) throws IOException {
        try (OutputStream out = Files.newOutputStream(paths[shard], StandardOpenOption.APPEND)) {
            out.write(buffers[shard], 0, filled[shard]);
        }
        filled[shard] = 0;
    }
}
