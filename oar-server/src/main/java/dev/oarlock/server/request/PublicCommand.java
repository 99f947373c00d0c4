package dev.oarlock.server.request;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What other users see of a command: its program, since arguments and assignments often hold keys. The view {@code jobs}
 * does the same in SQL.
 */
public final class PublicCommand {
    private static final String PLAIN = "[\\w./:,@+=-]";
    private static final Pattern PROGRAM = Pattern.compile(
            "\\s*+(?:[A-Za-z_]\\w*+=(?:" + PLAIN
                    + "++|'[^']*+'|\"[^\"\\\\$`]*+\")*+ ++)*+(?:([\\p{L}\\d_./~+-]++)|'((?:[\\p{L}\\d_./~+-]++| (?!-))++)')(?=[\\s;]|$)");

    private PublicCommand() {}

    /** Empty where only a shell could tell which word that is. */
    public static String of(String command) {
        Matcher match = PROGRAM.matcher(command);
        return !match.lookingAt() ? "" : match.group(1) != null ? match.group(1) : match.group(2);
    }
}
