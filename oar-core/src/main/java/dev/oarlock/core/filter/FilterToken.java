package dev.oarlock.core.filter;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One piece of a filter's text, from {@code start} up to {@code end}.
 *
 * @param text a keyword in lower case, or a string without its quotes
 */
record FilterToken(Kind kind, String text, int start, int end) {
    static final Set<String> KEYWORDS = Set.of("and", "or", "not", "in", "like", "is", "null", "between");

    private static final List<String> SYMBOLS = List.of(
            "<=", ">=", "<>", "!=", "==", "&&", "||", "=", "<", ">", "&", "|", "!", "(", ")", ",", "+", "-", "*", "/");

    enum Kind {
        WORD,
        STRING,
        /** Punctuation or a keyword. */
        SYMBOL,
        END
    }

    boolean is(String symbol) {
        return kind == Kind.SYMBOL && text.equals(symbol);
    }

    /** The tokens of a text, the last of which is its END. */
    static List<FilterToken> split(String text) {
        List<FilterToken> tokens = new ArrayList<>();
        int at = 0;
        while (at < text.length()) {
            char first = text.charAt(at);
            if (Character.isWhitespace(first) || Character.isSpaceChar(first)) {
                at++;
                continue;
            }
            FilterToken token = first == '\'' || first == '"'
                    ? string(text, at)
                    : isWordPart(first) ? word(text, at) : symbol(text, at);
            tokens.add(token);
            at = token.end();
        }
        tokens.add(new FilterToken(Kind.END, "", at, at));
        return tokens;
    }

    static Refusal refusal(String text, int place, String cause) {
        return Refusal.malformed("cannot read the filter: " + cause + Excerpt.pointingAt(text, place));
    }

    private static boolean isWordPart(char character) {
        return Character.isLetterOrDigit(character) || character == '_' || character == '.';
    }

    private static FilterToken word(String text, int start) {
        int end = start;
        while (end < text.length() && isWordPart(text.charAt(end))) {
            end++;
        }
        String word = text.substring(start, end);
        String lower = word.toLowerCase(Locale.ROOT);
        boolean hyphenated = text.startsWith("-", start - 1)
                || (text.startsWith("-", end) && end + 1 < text.length() && isWordPart(text.charAt(end + 1)));
        return KEYWORDS.contains(lower) && !hyphenated
                ? new FilterToken(Kind.SYMBOL, lower, start, end)
                : new FilterToken(Kind.WORD, word, start, end);
    }

    private static FilterToken string(String text, int start) {
        String quote = text.substring(start, start + 1);
        int close = text.indexOf(quote, start + 1);
        while (close >= 0 && text.startsWith(quote, close + 1)) {
            close = text.indexOf(quote, close + 2);
        }
        if (close < 0) {
            throw refusal(text, start, "this quote is never closed");
        }
        return new FilterToken(
                Kind.STRING, text.substring(start + 1, close).replace(quote + quote, quote), start, close + 1);
    }

    private static FilterToken symbol(String text, int start) {
        for (String symbol : SYMBOLS) {
            if (text.startsWith(symbol, start)) {
                return new FilterToken(Kind.SYMBOL, symbol, start, start + symbol.length());
            }
        }
        String character = Character.toString(text.codePointAt(start));
        String fix = "\u2018\u2019\u201c\u201d`".contains(character)
                ? "use a plain quote: '"
                : "a filter is one condition, with its text in quotes, as in rack='r1'";
        throw refusal(text, start, "unexpected " + Excerpt.of(character) + "; " + fix);
    }
}
