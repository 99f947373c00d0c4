package dev.oarlock.sim.trace;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Table;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The line of a file that names its columns, and the kind of table that they show.
 *
 * @param columns as {@link Table} spells them
 */
record TableHeader(TableKind kind, String line, List<String> columns) {
    /** One known name may be a word of a title. */
    private static final int FEWEST_KNOWN = 2;

    private static final String SEPARATOR = "[,;|\t]";

    /** The line and the kind that suit each other best. Empty if the file is no known table. */
    static Optional<TableHeader> find(InputLines lines) {
        return lines.beginning()
                .lines()
                .limit(Table.TITLE_LINES)
                .flatMap(TableHeader::readings)
                .filter(header -> header.known() >= FEWEST_KNOWN)
                .max(Comparator.comparing(
                                (TableHeader header) -> header.missing().isEmpty())
                        .thenComparingLong(TableHeader::known));
    }

    private static Stream<TableHeader> readings(String line) {
        String bare = line.replaceFirst("^#", "").replace("\"", "");
        List<String> columns = Arrays.stream(bare.split(isSeparated(line) ? SEPARATOR : " +"))
                .map(Table::columnName)
                .toList();
        return Arrays.stream(TableKind.values()).map(kind -> new TableHeader(kind, line, columns));
    }

    private static boolean isSeparated(String line) {
        return line.split(SEPARATOR, 2).length > 1;
    }

    private long known() {
        return kind.columns().stream().distinct().filter(columns::contains).count();
    }

    private List<String> missing() {
        return kind.needed().stream().filter(names -> !has(names)).toList();
    }

    /** Whether it has the column, or one of several with "or" between them. */
    boolean has(String names) {
        return Arrays.stream(names.toLowerCase(Locale.ROOT).split(" or ")).anyMatch(columns::contains);
    }

    /** Refuses a table that cannot be read, with all that it lacks. */
    void check(InputLines lines) {
        if (!isSeparated(line)) {
            throw refusal(lines, "has only blanks between its columns, where values may be empty or cut short");
        }
        if (!missing().isEmpty()) {
            throw refusal(lines, "has no column " + String.join(", and no column ", missing()));
        }
    }

    Refusal refusal(InputLines lines, String cause) {
        return Refusal.malformed(
                lines.name() + " looks like " + kind.description() + ", but " + cause + "; " + kind.remedy());
    }

    /** Nothing if it has the column, and otherwise a note of what follows. */
    Stream<Omissions.Column> lacking(String names, String effect) {
        return has(names)
                ? Stream.empty()
                : Stream.of(new Omissions.Column(names.split(" ", 2)[0], effect, kind.remedy()));
    }

    /** The columns that may be resources of which a replay knows nothing. */
    List<String> unknown() {
        return Omissions.unknown(columns, kind.columns());
    }
}
