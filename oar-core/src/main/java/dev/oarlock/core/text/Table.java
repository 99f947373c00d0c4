package dev.oarlock.core.text;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * A CSV table as people and spreadsheets save it. The header is the first line that has the required columns, and it
 * shows the separator. Titles above it, blank rows, comment rows and blanks around cells are ignored. Column names are
 * in lower case, with {@code _} for blanks and hyphens.
 */
public final class Table {
    /** The header must be among so many first lines. */
    public static final int TITLE_LINES = 100;

    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");
    private static final Pattern PLAIN =
            Pattern.compile("[+-]?(\\d{1,18}(\\.\\d{0,18})?|\\.\\d{1,18})([eE][+-]?\\d\\d?)?");
    private static final Pattern GROUPED =
            Pattern.compile("[1-9]\\d{0,2}([,. '\u00a0\u202f\u2019])\\d{3}(\\1\\d{3}){0,4}");

    private final String source;
    private final char separator;
    private final Map<String, Integer> places = new LinkedHashMap<>();
    private final List<Row> rows = new ArrayList<>();

    private Table(String source, char separator) {
        this.source = source;
        this.separator = separator;
    }

    /** Reads the text of a file, which messages call {@code source}. */
    public static Table parse(String source, String text, List<String> required) {
        if (text.indexOf('\0') >= 0) {
            throw Refusal.malformed(source + " is not UTF-8 text; save it as CSV, in UTF-8");
        }
        List<Row> rows = new ArrayList<>();
        Table table = scan(source, text.replace("\ufeff", "").lines().iterator(), required, rows::add);
        table.rows.addAll(rows);
        return table;
    }

    /** The same for a file too large to hold: each row is handed over as it is read, and the table keeps none. */
    public static Table scan(String source, Iterator<String> lines, List<String> required, Consumer<Row> each) {
        List<String> closest = List.of();
        for (int line = 0; line < TITLE_LINES && lines.hasNext(); line++) {
            String text = lines.next();
            for (char separator : SEPARATORS) {
                List<String> names = columnNames(text, separator);
                if (names.containsAll(required) && (names.size() > 1 || separator == '|')) {
                    Table table = new Table(source, separator);
                    table.readHeader(names, line + 1);
                    table.readRows(new LinesReader(lines), line + 1, each);
                    return table;
                }
                if (missing(names, required).size() < missing(closest, required).size()) {
                    closest = names;
                }
            }
        }
        String cause = closest.isEmpty()
                ? " has no header line"
                : " has no column " + String.join(" or ", missing(closest, required));
        throw Refusal.malformed(source + cause + "; it needs a header with " + String.join(",", required));
    }

    public List<String> columns() {
        return List.copyOf(places.keySet());
    }

    public List<Row> rows() {
        return List.copyOf(rows);
    }

    private static List<String> missing(List<String> names, List<String> required) {
        return required.stream().filter(name -> !names.contains(name)).toList();
    }

    /** Empty if the line is not CSV with this separator, as a title need not be. */
    private static List<String> columnNames(String line, char separator) {
        try (CSVParser parser = CSVParser.parse(line.replaceFirst("^#", ""), format(separator))) {
            return parser.stream()
                    .flatMap(CSVRecord::stream)
                    .map(Table::columnName)
                    .toList();
        } catch (IOException | UncheckedIOException notCsv) {
            return List.of();
        }
    }

    /** The name of the column that has this heading. */
    public static String columnName(String heading) {
        return clean(heading).toLowerCase(Locale.ROOT).replaceAll("[\\s-]+", "_");
    }

    private static CSVFormat format(char separator) {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(true)
                .setIgnoreEmptyLines(false)
                .get();
    }

    private static String clean(String cell) {
        return cell.replace('\u00a0', ' ').strip();
    }

    private void readHeader(List<String> names, int line) {
        for (int place = 0; place < names.size(); place++) {
            String name = names.get(place);
            if (!name.isEmpty() && places.put(name, place) != null) {
                throw refusal(line, "there are two columns named " + Excerpt.of(name) + "; keep one");
            }
        }
    }

    private void readRows(LinesReader body, int headerLine, Consumer<Row> each) {
        long line = headerLine + 1L;
        try (CSVParser parser = CSVParser.parse(body, format(separator))) {
            for (CSVRecord record : parser) {
                List<String> cells = record.stream().map(Table::clean).toList();
                if (cells.stream().anyMatch(cell -> !cell.isEmpty())
                        && !cells.get(0).startsWith("#")) {
                    each.accept(checked(new Row(line, cells)));
                }
                line = headerLine + parser.getCurrentLineNumber() + 1;
            }
        } catch (IOException | UncheckedIOException notCsv) {
            throw refusal(line, "a quote is not closed, or text follows it; write a quote inside a cell as \"\"");
        }
    }

    /** A cell under no column means that the row has slipped, so none of its cells can be trusted. */
    private Row checked(Row row) {
        for (int place = 0; place < row.cells.size(); place++) {
            if (!row.cells.get(place).isEmpty() && !places.containsValue(place)) {
                throw row.refusal(Excerpt.of(row.cells.get(place)) + " is under no column; name the column, or put"
                        + " double quotes around a cell that holds " + Excerpt.of(String.valueOf(separator)));
            }
        }
        return row;
    }

    private Refusal refusal(long line, String cause) {
        return Refusal.malformed(source + ", line " + line + ": " + cause);
    }

    /** One row of data. Its refusals name the file and the line. */
    public final class Row {
        private final long line;
        private final List<String> cells;

        private Row(long line, List<String> cells) {
            this.line = line;
            this.cells = cells;
        }

        public long line() {
            return line;
        }

        public boolean has(String column) {
            return places.containsKey(column);
        }

        /** Empty if the cell is blank, or the table has no such column. */
        public String text(String column) {
            Integer place = places.get(column);
            return place == null || place >= cells.size() ? "" : cells.get(place);
        }

        /** The cell, with a spreadsheet's {@code 2 000} or {@code 8,6} made a plain number. Other text is kept. */
        public String textOrNumber(String column) {
            String cell = text(column);
            boolean commaMayBeDecimal = separator != ',';
            if (commaMayBeDecimal && cell.matches("[1-9]\\d{0,2}[.,]\\d{3}")) {
                throw ambiguous(column);
            }
            if (GROUPED.matcher(cell).matches() && !cell.contains(".")) {
                return cell.replaceAll("\\D", "");
            }
            return commaMayBeDecimal && cell.matches("-?\\d+,\\d+") ? cell.replace(',', '.') : cell;
        }

        /** A whole number, as a spreadsheet may show it: {@code 65536}, {@code 65,536}, {@code 65536.0}. */
        public long whole(String column, long least, long most) {
            String cell = text(column);
            if (DIGITS.matcher(cell).matches() && Long.parseLong(cell) >= least && Long.parseLong(cell) <= most) {
                return Long.parseLong(cell);
            }
            if (cell.matches("[1-9]\\d{0,2}[.,]000")) {
                throw ambiguous(column);
            }
            String digits = GROUPED.matcher(cell).matches() ? cell.replaceAll("\\D", "") : cell.replace(',', '.');
            BigDecimal number = PLAIN.matcher(digits).matches() ? new BigDecimal(digits).stripTrailingZeros() : null;
            if (number == null
                    || number.scale() > 0
                    || number.compareTo(BigDecimal.valueOf(least)) < 0
                    || number.compareTo(BigDecimal.valueOf(most)) > 0) {
                String range = most == Long.MAX_VALUE ? least + " up" : least + " to " + most;
                throw refusal(column + " is " + (cell.isEmpty() ? "empty" : Excerpt.of(cell))
                        + "; give a whole number from " + range);
            }
            return number.longValue();
        }

        private Refusal ambiguous(String column) {
            return refusal(
                    column + " is " + Excerpt.of(text(column))
                            + ", which could be thousands or decimals; write it with no thousands separator, or with another number of decimals");
        }

        public Refusal refusal(String cause) {
            return Table.this.refusal(line, cause);
        }
    }
}
