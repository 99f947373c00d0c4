package dev.oarlock.server.store.oar;

import dev.oarlock.core.text.Absence;
import java.util.Map;
import java.util.regex.Pattern;

/** A row of one of OAR's tables, by lower-case column. NULL is an empty text, or 0. */
public record OarRow(Map<String, String> values) {
    private static final Pattern WHOLE = Pattern.compile("-?\\d{1,18}");

    public String text(String column) {
        return Absence.orEmpty(values.get(column));
    }

    public long number(String column) {
        return WHOLE.matcher(text(column)).matches() ? Long.parseLong(text(column)) : 0;
    }
}
