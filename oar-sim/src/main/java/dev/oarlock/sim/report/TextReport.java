package dev.oarlock.sim.report;

import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.Study;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A study for the terminal: a row for each figure, and a column for each replay. */
public final class TextReport {
    private static final int USERS_OF_ONE_REPLAY = 10;
    private static final int USERS_OF_EACH_REPLAY = 3;

    private TextReport() {}

    public static String of(Study study) {
        List<String> lines = new ArrayList<>();
        lines.add(StudyNotes.title(study));
        lines.addAll(StudyNotes.notes(study));
        lines.add("");
        lines.addAll(aligned(rows(study)));
        lines.add("");
        if (study.results().size() > 1) {
            lines.add("* is the best of its row.");
            lines.add("");
        }
        lines.addAll(users(study.results()));
        lines.addAll(StudyNotes.assumptions(study));
        lines.addAll(study.input().trace().origin().credits());
        return ReportText.printable(String.join("\n", lines)) + "\n";
    }

    private static List<String> users(List<ReplayResult> results) {
        int users = results.get(0).users().size();
        if (users < 2) {
            return List.of();
        }
        boolean several = results.size() > 1;
        int shown = Math.min(users, several ? USERS_OF_EACH_REPLAY : USERS_OF_ONE_REPLAY);
        List<List<String>> rows = new ArrayList<>(List.of(UserFigure.headings()));
        results.forEach(result ->
                result.users().stream().limit(shown).map(UserFigure::row).forEach(rows::add));
        List<String> table = aligned(rows);
        String indent = several ? "  " : "";
        List<String> lines = new ArrayList<>();
        lines.add(
                shown == users
                        ? "Users, the worst served first:"
                        : "The " + shown + " worst served of " + ReportText.count(users, "user")
                                + " (--per-user FILE writes all):");
        lines.add(indent + table.get(0));
        for (int at = 0; at < results.size(); at++) {
            if (several) {
                lines.add(results.get(at).variant().label());
            }
            table.subList(1 + at * shown, 1 + (at + 1) * shown).forEach(line -> lines.add(indent + line));
        }
        lines.add("");
        lines.addAll(UserFigure.LEGEND);
        return lines;
    }

    private static List<List<String>> rows(Study study) {
        List<ReplayResult> results = study.results();
        List<List<String>> rows = new ArrayList<>();
        rows.add(row("", results, result -> result.variant().choice().text() + " "));
        if (results.stream().anyMatch(result -> !result.variant().change().isEmpty())) {
            rows.add(row(
                    "",
                    results,
                    result -> (result.variant().change().isEmpty()
                                    ? "as it is"
                                    : result.variant().change()) + " "));
        }
        for (ReplayFigure figure : ReplayFigure.of(study)) {
            if (figure.inTables()) {
                rows.add(row(
                        figure.label(),
                        results,
                        result -> figure.text(result) + (figure.isBest(result, results) ? "*" : " ")));
            }
        }
        return rows;
    }

    private static List<String> row(String label, List<ReplayResult> results, Function<ReplayResult, String> cell) {
        return Stream.concat(Stream.of(label), results.stream().map(cell)).toList();
    }

    static List<String> aligned(List<List<String>> rows) {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column ->
                                ("%" + (column == 0 ? "-" : "") + widths[column] + "s").formatted(row.get(column)))
                        .collect(Collectors.joining("  "))
                        .stripTrailing())
                .toList();
    }
}
