package dev.oarlock.cli.submit;

import dev.oarlock.cli.output.ShellWord;
import java.util.regex.Pattern;

/** A job's command, which is a line for the user's shell. Its first word is the script, if it has one. */
record CommandText(String line) {
    private static final Pattern SCRIPT_NAME = Pattern.compile("[^\\n;|&<>$`]*\\.(sh|bash|oar|job|py)");

    /** The first word, as the shell will read it. */
    String program() {
        String word = line.substring(start(), end());
        StringBuilder program = new StringBuilder();
        char quote = 0;
        for (int i = 0; i < word.length(); i++) {
            char next = word.charAt(i);
            if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
                quote = quote == 0 ? next : 0;
            } else {
                program.append(next == '\\' && quote == 0 && i + 1 < word.length() ? word.charAt(++i) : next);
            }
        }
        return program.toString();
    }

    boolean seemsToRunAScript() {
        return SCRIPT_NAME.matcher(program()).matches();
    }

    CommandText withProgram(String path) {
        return new CommandText(ShellWord.of(path) + line.substring(end()));
    }

    private int start() {
        return line.length() - line.stripLeading().length();
    }

    /** Of the first word. */
    int end() {
        String bare = UserText.bare(line);
        int end = start();
        while (end < bare.length()
                && !Character.isWhitespace(bare.charAt(end))
                && ";|&<>".indexOf(bare.charAt(end)) < 0) {
            end++;
        }
        return end;
    }
}
