package dev.oarlock.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Iterator;

/** A file that a person wrote, line by line, with the quotes and comments that a shell would see in it. */
public final class UserText {
    private static final char UNREADABLE = '\ufffd';

    private static final int BOM_BYTES = 3;

    private UserText() {}

    /** Any line ending will do, and a byte order mark is dropped. */
    public static Iterator<String> lines(String source, byte[] contents) {
        String start = new String(contents, 0, Math.min(contents.length, 256), UTF_8);
        if (start.indexOf('\0') >= 0) {
            throw Refusal.malformed(source + " is not UTF-8 text; if it is text, save it in UTF-8");
        }
        int mark = start.startsWith("\ufeff") ? BOM_BYTES : 0;
        return new BufferedReader(
                        new InputStreamReader(new ByteArrayInputStream(contents, mark, contents.length - mark), UTF_8))
                .lines()
                .iterator();
    }

    /** For the lines that count: elsewhere, such as in a comment, another encoding does no harm. */
    static void requireReadable(String line) {
        if (line.indexOf(UNREADABLE) >= 0 || line.indexOf('\0') >= 0) {
            throw Refusal.malformed("this is not UTF-8 text; save the file in UTF-8");
        }
    }

    /**
     * The line with everything that is quoted or escaped replaced by underscores, so that a search in it finds only
     * what is bare. A quote that is never closed, as in {@code Ada's run}, stays.
     */
    static String bare(String line) {
        char[] bare = line.toCharArray();
        for (int i = 0; i < bare.length; i++) {
            int end = switch (bare[i]) {
                case '\\' -> Math.min(i + 1, bare.length - 1);
                case '\'' -> line.indexOf('\'', i + 1);
                case '"' -> closingDoubleQuote(line, i + 1);
                default -> -1;
            };
            if (end > i) {
                Arrays.fill(bare, i, end + 1, '_');
                i = end;
            }
        }
        return new String(bare);
    }

    /** A comment starts at a bare {@code #} that starts a word. */
    static String withoutComment(String line) {
        String bare = line.indexOf('#') < 0 ? "" : bare(line);
        for (int i = bare.indexOf('#'); i >= 0; i = bare.indexOf('#', i + 1)) {
            if (i == 0 || Character.isWhitespace(bare.charAt(i - 1))) {
                return line.substring(0, i).strip();
            }
        }
        return line.strip();
    }

    static Refusal at(String source, int line, String cause) {
        return Refusal.malformed(source + ", line " + line + ": " + cause);
    }

    private static int closingDoubleQuote(String line, int from) {
        for (int i = from; i < line.length(); i += line.charAt(i) == '\\' ? 2 : 1) {
            if (line.charAt(i) == '"') {
                return i;
            }
        }
        return -1;
    }
}
