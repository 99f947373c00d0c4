package dev.oarlock.sim.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The lines of an input, plain or gzipped. It is read once from start to end, so it may be a pipe. */
public final class InputLines implements Iterator<String>, AutoCloseable {
    private static final int BUFFER = 1 << 16;

    private final String name;
    private final BufferedReader reader;
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private final String beginning;
    private @Nullable String ahead;
    private long number;

    /** Takes over the stream, which messages call {@code name}. */
    public InputLines(String name, InputStream bytes) {
        this.name = name;
        try {

            InputStream raw = new BufferedInputStream(new DigestInputStream(bytes, digest), BUFFER);
            reader = new BufferedReader(new InputStreamReader(unpacked(raw), UTF_8), BUFFER);
            beginning = peek(reader);
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
        if (beginning.indexOf('\0') >= 0) {
            close();
            throw Refusal.malformed(name + " is not UTF-8 text; give it as plain text, or compressed with gzip");
        }
    }

    public static InputLines open(Path file) {
        try {
            // Unlike Files.newInputStream, this one can be buffered when the file is a pipe.
            return new InputLines(file.toString(), new FileInputStream(file.toFile()));
        } catch (FileNotFoundException failure) {
            throw Refusal.notFound("cannot read " + failure.getMessage());
        }
    }

    private static InputStream unpacked(InputStream raw) throws IOException {
        raw.mark(2);
        int magic = raw.read() | raw.read() << 8;
        raw.reset();
        return magic == GZIPInputStream.GZIP_MAGIC ? new GZIPInputStream(raw, BUFFER) : raw;
    }

    private static String peek(BufferedReader reader) throws IOException {
        reader.mark(BUFFER + 1);
        char[] start = new char[BUFFER];
        int length = IOUtils.read(reader, start);
        reader.reset();
        return new String(start, 0, length).replace("\ufeff", "");
    }

    private static Refusal unreadable(String name, IOException failure) {
        return Refusal.malformed(
                failure instanceof EOFException || failure instanceof ZipException
                        ? name + " is a damaged or incomplete gzip file; copy it again"
                        : "cannot read " + name + ": " + failure.getMessage());
    }

    public String name() {
        return name;
    }

    /** The first 64 K characters, by which to tell the format. */
    String beginning() {
        return beginning;
    }

    @Override
    public boolean hasNext() {
        try {
            ahead = ahead == null ? reader.readLine() : ahead;
            return ahead != null;
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
    }

    @Override
    public String next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        String line = Objects.requireNonNull(ahead);
        ahead = null;
        number++;
        return line.startsWith("\ufeff") ? line.substring(1) : line;
    }

    /** All the remaining lines. */
    String text() {
        StringBuilder text = new StringBuilder();
        forEachRemaining(line -> text.append(line).append('\n'));
        return text.toString();
    }

    /** About the line that was read last. */
    Refusal refusal(String cause) {
        return Refusal.malformed(name + ", line " + number + ": " + cause);
    }

    /** Of the bytes as they came, once all have been read. */
    String sha256() {
        return HexFormat.of().formatHex(digest.digest());
    }

    @Override
    public void close() {
        try {
            reader.close();
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
    }
}
