package dev.oarlock.cli.manual;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The output that the manual shows under an example. What the example prints must be the same, except that:
 *
 * <ul>
 *   <li>each number from 42 to 49 stands for one id;
 *   <li>ada stands for whoever runs it, unless the example's commands name her;
 *   <li>a time stands for any time, unless the example's commands name its date, and so does "(in 4 h)";
 *   <li>a line of three dots stands for any lines;
 *   <li>columns may have other widths.
 * </ul>
 */
record ShownOutput(String commands, String text) {
    private static final String TIME = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d";
    private static final String DELAY = "\\(in [^)\\n]+\\)";
    private static final Pattern PART = Pattern.compile("(?ms)(?<omitted>^\\.\\.\\.\\n)|(?<time>" + TIME + ")|(?<delay>"
            + DELAY + ")|(?<id>(?<![\\w.,:])4[2-9](?![\\w%]|[.,:]\\d))|(?<user>\\bada\\b)|(?<gap>[ \\t]+)|.");

    boolean matches(String printed) {
        StringBuilder expected = new StringBuilder();
        Set<String> ids = new HashSet<>();
        for (Matcher part = PART.matcher(text); part.find(); ) {
            expected.append(pattern(part, ids));
        }
        return printed.replaceAll("(?m)[ \\t]+$", "").matches(expected.toString());
    }

    private String pattern(Matcher part, Set<String> idsSeen) {
        String shown = part.group();
        if (part.group("omitted") != null) {
            return "(?:.*\\n)*";
        }
        if (part.group("time") != null && !commands.contains(shown.substring(0, shown.indexOf(' ')))) {
            return TIME;
        }
        if (part.group("user") != null && !commands.contains(shown)) {
            return Pattern.quote(System.getProperty("user.name"));
        }
        if (part.group("delay") != null) {
            return DELAY;
        }
        if (part.group("id") != null) {
            return idsSeen.add(shown) ? "(?<id" + shown + ">\\d+)" : "\\k<id" + shown + ">";
        }
        return part.group("gap") != null ? "[ \\t]+" : Pattern.quote(shown);
    }
}
