package dev.oarlock.cli.output;

import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A short table, each of whose columns is as wide as it needs to be. */
public final class Columns {
    private Columns() {}

    /** Prints it or, if it has no rows, the notice. The result is the exit status 0. */
    public static CompletableFuture<Integer> print(
            Session session, List<String> header, Stream<? extends List<?>> rows, String ifEmpty) {
        List<? extends List<?>> all = rows.toList();
        if (all.isEmpty()) {
            session.notice(ifEmpty);
            return RelayCommand.exit(0);
        }
        return Listing.print(session, lines(header, all.stream()));
    }

    /** The header is there even with no rows. */
    public static Stream<String> lines(List<String> header, Stream<? extends List<?>> rows) {
        List<List<String>> lines = Stream.<List<?>>concat(Stream.of(header), rows)
                .map(row -> row.stream()
                        .map(cell -> Printable.line(String.valueOf(cell)))
                        .toList())
                .toList();
        int[] widths = new int[header.size()];
        lines.forEach(line ->
                Arrays.setAll(widths, at -> Math.max(widths[at], line.get(at).length())));
        return lines.stream().map(line -> padded(line, widths));
    }

    private static String padded(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int at = 0; at < widths.length; at++) {
            line.append(cells.get(at))
                    .append(" ".repeat(widths[at] - cells.get(at).length() + 2));
        }
        return line.toString().stripTrailing() + "\n";
    }
}
