package dev.oarlock.cli.split;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/**
 * A file seen as characters of one width, so that a place in the text is a place in the bytes. Unless its byte order
 * mark says UTF-16, each byte is a character: separators, quotes and line ends are the same in UTF-8 and in the Windows
 * code pages, and nothing else has to be understood.
 *
 * @param mark the length of the byte order mark, after which the text begins
 * @param length of the text, in characters
 * @param opening the first of the text
 */
record TextFile(Path path, int mark, Charset charset, long length, String opening) {
    /** In characters. Without a limit, one open quote would make a cell of the rest of the file. */
    static final int LONGEST_ROW = 16 << 20;

    private static final int OPENING = 2 << 20;

    static TextFile open(Path path) throws IOException {
        try (BOMInputStream in = BOMInputStream.builder()
                .setPath(path)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()) {
            int mark = in.hasBOM() ? in.getBOM().length() : 0;
            int width = mark == 2 ? 2 : 1;
            Charset charset = width == 2 ? Charset.forName(in.getBOMCharsetName()) : ISO_8859_1;
            String opening = new String(in.readNBytes(OPENING * width), charset);
            if (opening.indexOf('\0') >= 0) {
                throw Refusal.malformed(path
                        + " is not text, for it has a NUL byte; unpack it, or save it as CSV or JSON Lines, in UTF-8");
            }
            return new TextFile(path, mark, charset, (Files.size(path) - mark) / width, opening);
        }
    }

    /** The bytes that so many characters take. */
    long bytes(long characters) {
        return charset.equals(ISO_8859_1) ? characters : 2 * characters;
    }

    boolean openingIsAll() {
        return opening.length() >= length;
    }

    /** Broken UTF-16 is an error, since a replacement would shift every later place. */
    Reader from(long character) throws IOException {
        InputStream in = Files.newInputStream(path);
        IOUtils.skipFully(in, mark + bytes(character));
        return new InputStreamReader(in, charset.newDecoder());
    }

    /** What some of its characters mean, if the file is Unicode. */
    String decoded(String text) {
        return charset.equals(ISO_8859_1) ? new String(text.getBytes(ISO_8859_1), UTF_8) : text;
    }

    Refusal refusal(long line, String cause) {
        return Refusal.malformed(path + ", line " + line + ": " + cause);
    }
}
