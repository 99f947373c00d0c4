package dev.oarlock.wire.relay;

import java.util.HexFormat;

/**
 * Escapes control characters, so that one user's text cannot drive another's terminal. The escapes are those of JSON,
 * so JSON keeps its meaning.
 */
public final class Printable {
    private Printable() {}

    /** For a field of a table or a listing, which must not start a line of its own either. */
    public static String line(String text) {
        return lines(text).replace("\n", "\\n").replace("\t", "\\t");
    }

    /** Keeps line feeds and tabs. */
    static String lines(String text) {
        int start = 0;
        while (start < text.length() && !isControl(text.charAt(start))) {
            start++;
        }
        if (start == text.length()) {
            return text;
        }
        StringBuilder safe = new StringBuilder(text.length() + 16).append(text, 0, start);
        for (int i = start; i < text.length(); i++) {
            char character = text.charAt(i);
            if (isControl(character)) {
                safe.append("\\u").append(HexFormat.of().toHexDigits(character));
            } else {
                safe.append(character);
            }
        }
        return safe.toString();
    }

    private static boolean isControl(char character) {
        boolean reordersText =
                (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
        return reordersText || (Character.isISOControl(character) && character != '\n' && character != '\t');
    }
}
