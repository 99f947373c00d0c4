package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The value of {@code -o} or {@code -O}, for squeue and sinfo. */
record LineFormat<T>(String prefix, List<Cell<T>> cells) {
    private static final int USUAL_WIDTH = 20;
    private static final int LONGEST = 10_000;
    private static final Pattern LETTER = Pattern.compile("%(\\.?)-?(\\d{0,3})([a-zA-Z])([^%]*)");
    private static final Pattern NAME = Pattern.compile("(?s)([\\w-]+)(?::(\\.?)(\\d{0,3})(.*))?");

    /** A width of 0 neither pads nor cuts. */
    record Cell<T>(Field<T> field, boolean toTheRight, int width, String suffix) {
        String fit(String value) {
            int length = value.codePointCount(0, value.length());
            if (width == 0 || length >= width) {
                return (width == 0 ? value : value.substring(0, value.offsetByCodePoints(0, width))) + suffix;
            }
            String blanks = " ".repeat(width - length);
            return (toTheRight ? blanks + value : value + blanks) + suffix;
        }
    }

    /** Such as {@code %.8i %j}. */
    static <T> LineFormat<T> ofLetters(String typed, List<Field<T>> fields) {
        requireShort(typed);
        int start = typed.contains("%") ? typed.indexOf('%') : typed.length();
        List<Cell<T>> cells = new ArrayList<>();
        Matcher cell = LETTER.matcher(typed);
        for (int at = start; at < typed.length(); at = cell.end()) {
            if (!cell.region(at, typed.length()).lookingAt() || typed.startsWith("%all", at)) {
                throw Refusal.malformed("cannot read the format from " + Excerpt.of(typed.substring(at))
                        + " on; write each field as in %j, %8j or %.8j");
            }
            cells.add(new Cell<>(
                    Field.lettered(fields, cell.group(3).charAt(0)),
                    !cell.group(1).isEmpty(),
                    Integer.parseInt("0" + cell.group(2)),
                    cell.group(4)));
        }
        return new LineFormat<>(typed.substring(0, start), cells);
    }

    /** Such as {@code JobID:.8,Name:|}. */
    static <T> LineFormat<T> ofNames(String typed, List<Field<T>> fields) {
        requireShort(typed);
        return new LineFormat<>(
                "",
                Stream.of(typed.split(",", -1))
                        .filter(item -> !item.isBlank())
                        .map(item -> {
                            Matcher cell = NAME.matcher(item.stripLeading());
                            if (!cell.matches()) {
                                throw Refusal.malformed("cannot read the field " + Excerpt.of(item)
                                        + "; write it as in JobID, JobID:12 or JobID:.12");
                            }
                            Field<T> field = Field.named(fields, cell.group(1));
                            return cell.group(2) == null
                                    ? new Cell<>(field, false, USUAL_WIDTH, "")
                                    : new Cell<>(
                                            field,
                                            !cell.group(2).isEmpty(),
                                            Integer.parseInt("0" + cell.group(3)),
                                            cell.group(4));
                        })
                        .toList());
    }

    private static void requireShort(String typed) {
        if (typed.length() > LONGEST) {
            throw Refusal.limit("the format is longer than the limit of " + LONGEST + " characters");
        }
    }

    CompletableFuture<Integer> print(Session session, boolean withHeader, Stream<T> rows) {
        return Listing.printAsItIs(
                session,
                Stream.concat(
                        withHeader ? Stream.of(line(Field::header)) : Stream.empty(),
                        rows.map(row -> line(field -> field.of(row)))));
    }

    private String line(Function<Field<T>, String> value) {
        StringBuilder line = new StringBuilder(prefix);
        cells.forEach(cell -> line.append(cell.fit(value.apply(cell.field()))));
        return line.append('\n').toString();
    }
}
