package dev.oarlock.cli.split;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The first rows of a file, as they would be with one separator. Blank ones are left out. */
record CsvSample(char separator, List<SampledRow> rows) {
    private static final int MOST_ROWS = 1000;

    /** From a place in the text up to another, and from a line up to the one where the next row begins. */
    record SampledRow(List<String> cells, int start, int end, long line, long nextLine) {
        /** The cells up to the last that holds anything: a spreadsheet pads a title with empty ones. */
        int reach() {
            int reach = cells.size();
            while (reach > 0 && cells.get(reach - 1).isBlank()) {
                reach--;
            }
            return reach;
        }

        boolean isRightAbove(SampledRow other) {
            return nextLine == other.line;
        }
    }

    static CSVFormat.Builder format(char separator) {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(true)
                .setIgnoreEmptyLines(false);
    }

    static CsvSample of(TextFile file, char separator) throws IOException {
        // A title need not be CSV, and the opening may end anywhere.
        CSVFormat lenient =
                format(separator).setTrailingData(true).setLenientEof(true).get();
        List<SampledRow> rows = new ArrayList<>();
        SampledRow open = null;
        long line = 1;
        try (CSVParser parser = CSVParser.parse(file.opening(), lenient)) {
            for (CSVRecord record : parser) {
                int start = (int) record.getCharacterPosition();
                if (open != null && open.reach() > 0) {
                    rows.add(new SampledRow(open.cells, open.start, start, open.line, line));
                }
                if (rows.size() == MOST_ROWS) {
                    return new CsvSample(separator, rows);
                }
                open = new SampledRow(record.toList(), start, file.opening().length(), line, line + 1);
                line = parser.getCurrentLineNumber() + 1;
            }
        }
        if (open != null && open.reach() > 0 && file.openingIsAll()) {
            rows.add(open);
        }
        return new CsvSample(separator, rows);
    }

    /** How many cells most rows have. */
    int width() {
        return commonest(row -> row.cells.size());
    }

    int reach() {
        return commonest(SampledRow::reach);
    }

    /** The part of the text that this separator makes a table of. */
    double regularity() {
        int width = width();
        long regular = rows.stream()
                .filter(row -> row.cells.size() == width)
                .mapToLong(row -> row.nextLine - row.line)
                .sum();
        return width < 2 ? 0 : (double) regular / rows.get(rows.size() - 1).nextLine;
    }

    private int commonest(ToIntFunction<SampledRow> figure) {
        return rows.stream().collect(groupingBy(figure::applyAsInt, counting())).entrySet().stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Comparator.comparing(Map.Entry::getKey)))
                .map(Map.Entry::getKey)
                .orElse(0);
    }
}
