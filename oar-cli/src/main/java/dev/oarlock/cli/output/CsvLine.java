package dev.oarlock.cli.output;

import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/** One row of CSV, in which users' text stays text for a spreadsheet. */
public final class CsvLine {
    private static final Pattern FORMULA = Pattern.compile("(?![+-][\\d.]+\\z)\\s*+[=+@-]");

    private CsvLine() {}

    /** With its line feed. */
    public static String of(List<? extends @Nullable Object> row) {
        return CSVFormat.DEFAULT.format(row.stream().map(CsvLine::cell).toArray()) + "\n";
    }

    private static @Nullable String cell(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        return value == null ? null : (FORMULA.matcher(value.toString()).lookingAt() ? "'" : "") + value;
    }
}
