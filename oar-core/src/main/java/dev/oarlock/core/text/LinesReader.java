package dev.oarlock.core.text;

import java.io.Reader;
import java.util.Iterator;

/** A {@link Reader} over an iterator of lines, so that a large file is parsed without being held in memory. */
final class LinesReader extends Reader {
    private final Iterator<String> lines;
    private String line = "";
    private int at;

    LinesReader(Iterator<String> lines) {
        this.lines = lines;
    }

    @Override
    public int read(char[] into, int offset, int most) {
        if (at == line.length()) {
            if (!lines.hasNext()) {
                return -1;
            }
            line = lines.next() + "\n";
            at = 0;
        }
        int count = Math.min(most, line.length() - at);
        line.getChars(at, at + count, into, offset);
        at += count;
        return count;
    }

    @Override
    public void close() {}
}
