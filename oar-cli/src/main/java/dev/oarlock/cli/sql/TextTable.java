package dev.oarlock.cli.sql;

import dev.oarlock.server.results.QueryResult;
import dev.oarlock.wire.relay.Printable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** The result of an SQL query in columns, as wide as its first rows need. Numbers are aligned to the right. */
final class TextTable {
    private static final int ROWS_MEASURED = 1000;
    private static final int CHARACTERS_MEASURED = 1 << 20;
    private static final int WIDEST = 80;
    private static final int DECIMALS = 6;

    private final QueryResult answer;
    private final List<List<@Nullable Object>> first = new ArrayList<>();
    private final int[] widths;
    private final boolean[] numeric;
    private boolean ended;

    TextTable(QueryResult answer) {
        this.answer = answer;
        widths = answer.columns().stream()
                .mapToInt(name -> Math.max(1, Math.min(WIDEST, width(cell(name)))))
                .toArray();
        numeric = new boolean[widths.length];
        long characters = 0;
        while (!ended && first.size() < ROWS_MEASURED && characters < CHARACTERS_MEASURED) {
            Optional<List<@Nullable Object>> row = answer.next();
            ended = row.isEmpty();
            characters += row.map(this::measure).orElse(0L);
        }
    }

    private long measure(List<@Nullable Object> row) {
        first.add(row);
        long characters = 0;
        for (int at = 0; at < widths.length; at++) {
            int width = width(cell(row.get(at)));
            widths[at] = Math.max(widths[at], Math.min(WIDEST, width));
            numeric[at] |= row.get(at) instanceof BigDecimal;
            characters += width;
        }
        return characters;
    }

    Stream<String> lines() {
        List<String> rules = Arrays.stream(widths).mapToObj("-"::repeat).toList();
        Stream<String> head = Stream.concat(
                Stream.of(line(answer.columns()), line(rules)), first.stream().map(this::line));
        return ended ? head : Stream.concat(head, ResultFormat.rows(answer).map(this::line));
    }

    private String line(List<? extends @Nullable Object> row) {
        StringJoiner line = new StringJoiner("  ");
        for (int at = 0; at < widths.length; at++) {
            String text = cell(row.get(at));
            String padding = " ".repeat(Math.max(0, widths[at] - width(text)));
            line.add(numeric[at] ? padding + text : text + padding);
        }
        return line.toString().stripTrailing() + "\n";
    }

    private static String cell(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return number.setScale(DECIMALS, RoundingMode.HALF_EVEN)
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return value == null ? "NULL" : Printable.line(value.toString());
    }

    private static int width(String text) {
        return text.codePoints()
                .map(character -> Math.max(0, WCWidth.wcwidth(character)))
                .sum();
    }
}
