package dev.oarlock.cli.output;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Text spelled so that a shell reads it back as one word. */
public final class ShellWord {
    private static final Pattern PLAIN = Pattern.compile("[\\w./,:=+%@-]+");
    private static final Pattern SAFE_IN_DOUBLE_QUOTES = Pattern.compile("[^\"$`\\\\!]*");

    private ShellWord() {}

    public static String of(String text) {
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        return text.contains("'") && SAFE_IN_DOUBLE_QUOTES.matcher(text).matches()
                ? '"' + text + '"'
                : "'" + text.replace("'", "'\\''") + "'";
    }

    public static String line(List<String> words) {
        return words.stream().map(ShellWord::of).collect(Collectors.joining(" "));
    }
}
