package dev.oarlock.cli.split;

import dev.oarlock.core.text.Refusal;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Splits the rows of a text file. The first reading parses them, and notes each one's length and key in a file of its own. The
 * second only copies those stretches of bytes, so it cannot change a row.
 */
abstract class TextSource implements SplitSource {
    private static final int BUFFER = 1 << 16;

    final TextFile file;
    private final Consumer<String> notices;
    private final FileTime modified;
    private long stretches;

    TextSource(TextFile file, Consumer<String> notices) throws IOException {
        this.file = file;

        this.notices = notices;
        modified = Files.getLastModifiedTime(file.path());
    }

    interface RowReceiver {
        /** The next stretch of the text, with its line end. One that holds nothing has no key. */
        void accept(long length, @Nullable String key) throws IOException;
    }

    /** Hands over all that follows the header. Places and lengths are in the characters of the {@link TextFile}. */
    abstract void scan(RowReceiver receiver) throws IOException;

    /** Whatever comes before the header is left out. */
    CsvSample.SampledRow headerRow() {
        return CsvLayout.NO_HEADER;
    }

    @Override
    public String noun() {
        return "row";
    }

    @Override
    public String header() {
        return file.decoded(file.opening()
                        .substring(headerRow().start(), headerRow().end()))
                .strip();
    }

    @Override
    public void count(KeyWeights keyWeights, PendingOutput output) throws IOException {
        try (DataOutputStream notes =
                new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(output.notes()), BUFFER))) {
            scan((length, key) -> {
                output.checkNotStopped();
                long size = file.bytes(length);
                // A stretch to leave out is noted with a negative size.
                notes.writeInt((int) (key == null ? -size : size));
                notes.writeLong(key == null ? 0 : keyWeights.add(key, size));
                stretches++;
            });
        } catch (CharacterCodingException broken) {
            throw Refusal.malformed(file.path() + " begins as UTF-16, but does not go on so; save it again, in UTF-8");
        }
        checkUnchanged();
        if (stretches > keyWeights.items() && keyWeights.items() > 0) {
            notices.accept("left out " + SplitReport.count(stretches - keyWeights.items(), "blank row"));
        }
    }

    @Override
    public void distribute(ShardAssigner assigner, PendingOutput output) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file.path()), BUFFER);
                DataInputStream notes =
                        new DataInputStream(new BufferedInputStream(Files.newInputStream(output.notes()), BUFFER))) {
            Path[] paths = IntStream.range(0, assigner.shards())
                    .mapToObj(shard -> output.shard(ShardProportions.name(shard) + extension()))
                    .toArray(Path[]::new);
            ShardFiles shards = new ShardFiles(paths, readHeader(in));
            for (long stretch = 0; stretch < stretches; stretch++) {
                output.checkNotStopped();
                int size = notes.readInt();
                long hash = notes.readLong();
                if (size <= 0) {
                    IOUtils.skip(in, -(long) size);
                } else if (!shards.copy(in, size, assigner.next(hash, size))) {
                    throw SplitSource.changed(file.path());
                }
            }
            shards.flush();
            if (in.read() >= 0) {
                throw SplitSource.changed(file.path());
            }
        }
        checkUnchanged();
    }

    /** With the byte order mark. */
    private byte[] readHeader(InputStream in) throws IOException {
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        header.write(in.readNBytes(file.mark()));
        IOUtils.skip(in, file.bytes(headerRow().start()));
        header.write(in.readNBytes(
                (int) file.bytes((long) headerRow().end() - headerRow().start())));
        return header.toByteArray();
    }

    private void checkUnchanged() throws IOException {
        if (!Files.getLastModifiedTime(file.path()).equals(modified)) {
            throw SplitSource.changed(file.path());
        }
    }
}
