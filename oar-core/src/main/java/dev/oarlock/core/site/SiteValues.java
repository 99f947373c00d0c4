package dev.oarlock.core.site;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;

/** The kinds of value in a site file. Each refuses a text that is none of its kind. */
final class SiteValues {
    private SiteValues() {}

    static String name(String text) {
        if (text.isEmpty() || text.length() > 250 || text.matches("[*/]|/?@.*")) {
            throw Refusal.malformed(Excerpt.of(text)
                    + " cannot be a name; give one of up to 250 characters. A Unix group goes under group or groups");
        }
        return text;
    }

    static int whole(String text) {
        if (!text.matches("-?\\d{1,9}")) {
            throw Refusal.malformed(Excerpt.of(text) + " is not a whole number; write one such as 2");
        }
        return Integer.parseInt(text);
    }

    static long count(String text) {
        if (!text.matches("\\d{1,10}")) {
            throw Refusal.malformed(Excerpt.of(text) + " is not a whole number from 0; write only digits");
        }
        return Long.parseLong(text);
    }

    static double amount(String text) {
        if (!text.matches("\\d{1,9}(\\.\\d{1,6})?")) {
            throw Refusal.malformed(Excerpt.of(text) + " is not a number; write one such as 2000 or 0.5");
        }
        return Double.parseDouble(text);
    }

    static boolean flag(String text) {
        return List.of("true", "yes").contains(oneOf(text, "true", "false", "yes", "no"));
    }

    static String oneOf(String text, String... choices) {
        if (!List.of(choices).contains(Spelling.key(text))) {
            throw Refusal.malformed(Excerpt.of(text) + " is not known here; choose from " + String.join(", ", choices));
        }
        return Spelling.key(text);
    }

    /** As {@code 2031-03-07}. */
    static String day(String text) {
        if (!text.matches("[\\d/-]+")) {
            throw Refusal.malformed(Excerpt.of(text) + " is not a day; write YYYY-MM-DD");
        }
        try {
            return LocalDate.parse(
                            text.replace('/', '-'),
                            DateTimeFormatter.ofPattern("uuuu-M-d", Locale.ROOT)
                                    .withResolverStyle(ResolverStyle.STRICT))
                    .toString();
        } catch (DateTimeException wrong) {
            throw Refusal.malformed(Excerpt.of(text) + " is not a day; write YYYY-MM-DD, with the year first");
        }
    }
}
