package dev.oarlock.server.importing;

import java.util.Map;
import java.util.regex.Pattern;

/** A row of one of OAR's tables, by lower-case column. NULL is an empty text, or 0. */
record Row(Map<String, String> values) {
    private static final Pattern WHOLE = Pattern.compile("-?\\d{1,18}");

    String text(String column) {
        return values.getOrDefault(column, "");
    }

    long number(String column) {
        return WHOLE.matcher(text(column)).matches() ? Long.parseLong(text(column)) : 0;
    }
}
