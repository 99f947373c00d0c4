package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which separator a CSV file has, where its header is, and which column holds the key.
 *
 * @param header has no cells if the file has none
 * @param keyColumn from 0; empty without a key
 */
record CsvLayout(char separator, CsvSample.SampledRow header, OptionalInt keyColumn) {
    /** Of those that fit equally well the first wins, since cells hold commas more often than tabs. */
    private static final String SEPARATORS = "\t;|,";

    private static final int TITLE_LINES = 100;
    static final CsvSample.SampledRow NO_HEADER = new CsvSample.SampledRow(List.of(), 0, 0, 0, 1);
    private static final Pattern NUMBER = Pattern.compile("[-+]?[\\d.,]*\\d");
    private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");
    private static final Pattern PATH_OR_URL = Pattern.compile("(\\.{0,2}|\\w+:/)/\\S+");

    /** What the user has said. The header's line is 0 if there is none. */
    record UserChoices(
            @Nullable Character separator,
            @Nullable Integer headerLine,
            @Nullable String key) {}

    static CsvLayout of(TextFile file, UserChoices chosen) throws IOException {
        List<CsvSample> samples = new ArrayList<>();
        for (char separator : (chosen.separator == null ? SEPARATORS : chosen.separator.toString()).toCharArray()) {
            samples.add(CsvSample.of(file, separator));
        }
        // Where none makes a table, the one that cuts the first row most is likeliest: the rows are ragged.
        samples.sort(Comparator.comparingDouble((CsvSample sample) -> -sample.regularity())
                .thenComparingInt(
                        sample -> sample.regularity() > 0 || sample.rows().isEmpty()
                                ? 0
                                : -sample.rows().get(0).reach()));
        CsvSample best = samples.get(0);
        if (best.rows().isEmpty()) {
            throw Refusal.malformed(file.path()
                    + (file.opening().isBlank() || file.openingIsAll()
                            ? " has no rows"
                            : " has no line end in its first 2 MiB; is it CSV?"));
        }
        Integer line = chosen.headerLine;
        String key = chosen.key;
        if (line != null && line == 0) {
            return new CsvLayout(
                    best.separator(),
                    NO_HEADER,
                    key == null ? OptionalInt.empty() : OptionalInt.of(numbered(key, best)));
        }
        if (key == null) {
            return new CsvLayout(
                    best.separator(),
                    line == null ? unmistakable(file, best) : at(file, best, line),
                    OptionalInt.empty());
        }
        for (CsvSample sample : samples) {
            for (CsvSample.SampledRow row : line == null ? possibleHeaders(sample) : rowsAt(sample, line)) {
                OptionalInt column = column(file, row, key);
                if (column.isPresent()) {
                    return new CsvLayout(sample.separator(), row, column);
                }
            }
        }
        CsvSample.SampledRow header = line == null ? firstFull(best) : at(file, best, line);
        List<String> names = header.cells().stream()
                .filter(name -> !name.isBlank())
                .map(file::decoded)
                .toList();
        throw Refusal.malformed(file.path() + " has no column " + Excerpt.of(key) + "; " + Spelling.hint(key, names));
    }

    private static int numbered(String key, CsvSample sample) {
        if (!key.matches("[1-9]\\d{0,8}") || Integer.parseInt(key) > sample.width()) {
            throw Refusal.malformed("without a header, --key is the number of a column, from 1 to " + sample.width());
        }
        return Integer.parseInt(key) - 1;
    }

    private static List<CsvSample.SampledRow> rowsAt(CsvSample sample, int line) {
        return sample.rows().stream().filter(row -> row.line() == line).toList();
    }

    private static CsvSample.SampledRow at(TextFile file, CsvSample sample, int line) {
        return rowsAt(sample, line).stream()
                .findFirst()
                .orElseThrow(() -> file.refusal(line, "no header begins here; give its line with --header, or 0"));
    }

    /** The first row that is as wide as the table. */
    private static CsvSample.SampledRow firstFull(CsvSample sample) {
        int full = Math.max(sample.reach(), Math.min(2, sample.width()));
        return sample.rows().stream()
                .limit(TITLE_LINES)
                .filter(row -> row.reach() >= full)
                .findFirst()
                .orElse(sample.rows().get(0));
    }

    /**
     * The first full row, then the narrower ones above it, and then those under it as far as a title can go. Further
     * down, a cell that reads like the key is a value, and the rows above it would be lost.
     */
    private static List<CsvSample.SampledRow> possibleHeaders(CsvSample sample) {
        if (sample.rows().isEmpty()) {
            return List.of();
        }
        List<CsvSample.SampledRow> rows = sample.rows();
        int full = rows.indexOf(firstFull(sample));
        List<CsvSample.SampledRow> possible = new ArrayList<>(List.of(rows.get(full)));
        rows.subList(0, full).stream().filter(row -> row.reach() > 1).forEach(possible::add);
        belowTitle(sample, full).ifPresent(possible::add);
        return possible;
    }

    /**
     * What would be the header if the row at this place were a title: words on top of a row, which follow a blank line
     * or name more of the table's columns.
     */
    private static Optional<CsvSample.SampledRow> belowTitle(CsvSample sample, int place) {
        List<CsvSample.SampledRow> rows = sample.rows();
        int named = rows.get(place).reach();
        return IntStream.range(place + 1, Math.min(place + 4, rows.size() - 1))
                .takeWhile(at -> rows.get(at).cells().stream().noneMatch(NUMBER.asMatchPredicate()))
                .filter(at -> !rows.get(at - 1).isRightAbove(rows.get(at))
                        || (rows.get(at).reach() > named && rows.get(at).reach() <= sample.width()))
                .filter(at -> rows.get(at).isRightAbove(rows.get(at + 1)))
                .mapToObj(rows::get)
                .findFirst();
    }

    /** With no key to know the header by, a wrong guess would drop a row or repeat one, so doubt is refused. */
    private static CsvSample.SampledRow unmistakable(TextFile file, CsvSample sample) {
        List<CsvSample.SampledRow> rows = sample.rows();
        CsvSample.SampledRow header = firstFull(sample);
        int place = rows.indexOf(header);
        Optional<CsvSample.SampledRow> rival = place > 0
                        && rows.get(place - 1).reach() > 1
                        && rows.get(place - 1).isRightAbove(header)
                ? Optional.of(rows.get(place - 1))
                : belowTitle(sample, place);
        if (rival.isPresent()) {
            long first = Math.min(header.line(), rival.get().line());
            long second = Math.max(header.line(), rival.get().line());
            throw Refusal.malformed(file.path() + ": the header could be line " + first + " or line " + second
                    + "; say which, as in --header " + second);
        }
        Optional<String> value = valueIn(header);
        if (value.isPresent()) {
            throw file.refusal(
                    header.line(),
                    Excerpt.of(file.decoded(value.get()))
                            + " looks like a value, and not a column's name; add --header 0 if the file has no header, or --header "
                            + header.line());
        }
        return header;
    }

    /** Numbers pass for names if they are years beside a word, or count from 0, as pandas names an array's columns. */
    private static Optional<String> valueIn(CsvSample.SampledRow row) {
        List<String> numbers =
                row.cells().stream().filter(NUMBER.asMatchPredicate()).toList();
        boolean years = numbers.size() < row.cells().size() && numbers.stream().allMatch(YEAR.asMatchPredicate());
        boolean counting = numbers.size() > 1
                && IntStream.range(0, numbers.size())
                        .allMatch(at -> numbers.get(at).equals(Integer.toString(at)));
        return years || counting
                ? row.cells().stream().filter(PATH_OR_URL.asMatchPredicate()).findFirst()
                : numbers.stream().findFirst();
    }

    /** The column with just that name, or else with that name in another case or spacing. */
    private static OptionalInt column(TextFile file, CsvSample.SampledRow row, String key) {
        List<String> cells = row.cells();
        int[] alike = IntStream.range(0, cells.size())
                // Undecoded, the text is Latin-1, which is how Windows saves most accents.
                .filter(at -> isAlike(file.decoded(cells.get(at)), key) || isAlike(cells.get(at), key))
                .toArray();
        int[] exact = IntStream.of(alike)
                .filter(at -> file.decoded(cells.get(at)).equals(key))
                .toArray();
        if (alike.length > 1 && exact.length != 1) {
            throw file.refusal(row.line(), "there are two columns named " + Excerpt.of(key) + "; rename one");
        }
        return IntStream.of(exact.length == 1 ? exact : alike).findFirst();
    }

    static boolean isAlike(String name, String key) {
        return plain(name).equals(plain(key));
    }

    private static String plain(String name) {
        return name.replace('\u00a0', ' ').strip().toLowerCase(Locale.ROOT).replaceAll("[\\s-]+", "_");
    }
}
