package dev.oarlock.sim.trace;

import dev.oarlock.core.text.Table;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What a replay has to leave out of a file's jobs or nodes: resources that it does not model, and columns that are
 * missing.
 *
 * @param resources those that the file names and a replay does not model, each with how many jobs or nodes have it
 * @param columns those that the file lacks, and that a replay can do without
 */
public record Omissions(Map<String, Long> resources, List<Column> columns) {
    public static final Omissions NONE = new Omissions(Map.of(), List.of());

    private static final Pattern AMOUNT = Pattern.compile("(?i)(?=.*[1-9])\\d[\\d., ]*([kmgt]i?b?)?");
    private static final Pattern LABEL = Pattern.compile("(.*_)?(id|index|time|date|duration|priority|rank|weight)");

    /**
     * A column that is missing.
     *
     * @param effect what follows from that
     * @param remedy how to get it
     */
    public record Column(String name, String effect, String remedy) {}

    public Omissions {
        resources = Collections.unmodifiableMap(new TreeMap<>(resources));
        columns = List.copyOf(columns);
    }

    /** The columns of a header that may be resources: all but the known ones, and those named as ids or times are. */
    static List<String> unknown(Collection<String> header, Collection<String> known) {
        return header.stream()
                .filter(column ->
                        !known.contains(column) && !LABEL.matcher(column).matches())
                .toList();
    }

    /** Those of the columns in which the row has an amount above 0. Nothing else tells a resource from a remark. */
    static List<String> withAmounts(Table.Row row, List<String> columns) {
        return columns.stream()
                .filter(column -> AMOUNT.matcher(row.text(column)).matches())
                .toList();
    }
}
