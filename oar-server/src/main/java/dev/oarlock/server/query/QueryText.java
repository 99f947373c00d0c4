package dev.oarlock.server.query;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL as it is typed. Grants keep a query from writing; this refuses what they allow and should not, such as locking
 * rows. Comments are dropped, since the databases disagree on where they end.
 */
public final class QueryText {
    private static final int LONGEST = 64 << 10;
    private static final Set<String> OPENINGS = Set.of("select", "with", "values", "explain");
    private static final Pattern TOKEN = Pattern.compile(
            "(?<comment>(?:--|#)[^\\n]*+|/\\*.*?\\*/)|'[^']*+'|\"[^\"]*+\"|`[^`]*+`|(?<unclosed>['\"`]|/\\*)|\\w++|//|\\$\\$|.",
            Pattern.DOTALL);

    private QueryText() {}

    /** Whether a prompt has all of it: it ends with a semicolon that is in no quote or comment. */
    public static boolean isComplete(String text) {
        List<String> tokens = tokens(text).orElse(List.of()).stream()
                .filter(token -> !token.isBlank())
                .toList();
        return !tokens.isEmpty() && tokens.get(tokens.size() - 1).equals(";");
    }

    /** The one query in the text, as the database is to get it. */
    static String checked(String text) {
        if (text.length() > LONGEST) {
            throw Refusal.pastLimit("the query is longer than the limit of 64 KiB");
        }
        List<String> tokens = tokens(text.replace('\uFEFF', ' '))
                .orElseThrow(() -> Refusal.malformed(
                        "a quote or a comment is not closed; within a text, write a quote twice: 'it''s'"));
        int end = tokens.contains(";") ? tokens.indexOf(";") : tokens.size();
        if (tokens.subList(end, tokens.size()).stream().anyMatch(token -> !token.isBlank() && !token.equals(";"))) {
            throw Refusal.malformed("there is more after the semicolon; give one query at a time");
        }
        check(tokens.subList(0, end).stream()
                .filter(token -> !token.isBlank())
                .map(token -> token.toLowerCase(Locale.ROOT))
                .toList());
        return String.join("", tokens.subList(0, end));
    }

    private static void check(List<String> words) {
        String first =
                words.stream().filter(word -> !word.equals("(")).findFirst().orElse("");
        if (first.isEmpty()) {
            throw Refusal.malformed("the query is empty; try: SELECT * FROM jobs");
        }
        if (!OPENINGS.contains(first)) {
            throw forbidden("a query is read-only, and starts with SELECT or WITH, not " + Excerpt.of(first)
                    + "; oarsql --columns lists what there is to read");
        }
        if (words.contains("update") || Collections.indexOfSubList(words, List.of("share", "mode")) >= 0) {
            throw forbidden("a query is read-only, and may neither change nor lock rows");
        }
        if (words.contains("$$") || words.contains("//")) {
            throw Refusal.malformed("write texts between ' and ', and comments after --");
        }
        List<String> names = words.stream().map(word -> word.replace("`", "")).toList();
        if (!Collections.disjoint(names, List.of("outfile", "dumpfile", "load_file"))) {
            throw forbidden("a query may not use the server's files; to save a result, redirect oarsql --csv");
        }
        if (Collections.indexOfSubList(names, List.of("mysql", ".")) >= 0) {
            throw forbidden("a query may not read the database's own accounts");
        }
    }

    private static Refusal forbidden(String message) {
        return Refusal.forbidden(message);
    }

    /** Every character is in a token, and a comment is a blank. Empty if a quote or a comment is left open. */
    private static Optional<List<String>> tokens(String text) {
        List<String> tokens = new ArrayList<>();
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            if (token.group("unclosed") != null) {
                return Optional.empty();
            }
            tokens.add(token.group("comment") != null ? " " : token.group());
        }
        return Optional.of(tokens);
    }
}
