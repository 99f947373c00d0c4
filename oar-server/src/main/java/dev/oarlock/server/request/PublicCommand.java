package dev.oarlock.server.request;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What other users see of a command: its program, since arguments and assignments often hold keys. The view {@code jobs}
 * has a stricter form of this in SQL, which shows nothing of a command with quotes.
 */
public final class PublicCommand {
    private static final String VALUE = "(?:[\\w./:,@+=-]++|'[^']*+'|\"[^\"\\\\$`]*+\")*+";
    private static final String ASSIGNMENTS = "(?:[A-Za-z_]\\w*+=" + VALUE + " ++)*+";
    private static final String PATH = "[\\p{L}\\d_./~+-]++";

    /** A blank that is followed by a dash looks like an option, and so is no part of a path. */
    private static final String QUOTED_PATH = "'((?:" + PATH + "| (?!-))++)'";

    private static final Pattern PROGRAM =
            Pattern.compile("\\s*+" + ASSIGNMENTS + "(?:(" + PATH + ")|" + QUOTED_PATH + ")(?=[\\s;]|$)");

    private PublicCommand() {}

    /** Empty where only a shell could tell which word that is. */
    public static String of(String command) {
        Matcher match = PROGRAM.matcher(command);
        return !match.lookingAt() ? "" : match.group(1) != null ? match.group(1) : match.group(2);
    }
}
