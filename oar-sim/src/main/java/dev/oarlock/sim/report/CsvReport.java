package dev.oarlock.sim.report;

import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.UserOutcome;
import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.ReplayVariant;
import dev.oarlock.sim.experiment.Study;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Writes the results of replays as CSV: by replay, by user or by job. */
public final class CsvReport {
    private static final CSVFormat FORMAT =
            CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();
    private static final List<String> VARIANT = List.of("policy", "placement", "what_if");

    private CsvReport() {}

    /** A row for each replay. */
    public static void writeFigures(Study study, Appendable out) throws IOException {
        List<ReplayFigure> figures = ReplayFigure.of(study);
        CSVPrinter csv = FORMAT.print(out);
        String leftOut = text(Stream.of(
                        study.input().trace().origin().omissions(),
                        study.input().nodeOmissions())
                .flatMap(omissions -> omissions.resources().keySet().stream())
                .distinct()
                .collect(Collectors.joining(" ")));
        csv.printRecord(row(VARIANT, figures.stream().map(ReplayFigure::key), List.of("left_out")));
        for (ReplayResult result : study.results()) {
            csv.printRecord(row(
                    cells(result.variant()),
                    figures.stream().map(figure -> figure.value(result).toPlainString()),
                    List.of(leftOut)));
        }
    }

    /** A row for each user of each replay, the worst served first. */
    public static void writeUsers(Study study, Appendable out) throws IOException {
        CSVPrinter csv = FORMAT.print(out);
        csv.printRecord(row(
                VARIANT,
                Stream.of("user"),
                UserFigure.ALL.stream().map(UserFigure::key).toList()));
        for (ReplayResult result : study.results()) {
            for (UserOutcome user : result.users()) {
                csv.printRecord(row(
                        cells(result.variant()),
                        Stream.of(text(user.user())),
                        UserFigure.ALL.stream()
                                .map(figure -> figure.value(user).toPlainString())
                                .toList()));
            }
        }
    }

    private static List<String> cells(ReplayVariant variant) {
        return List.of(
                variant.choice().policy(),
                variant.choice().placement(),
                variant.change().isEmpty() ? "" : "with " + variant.change());
    }

    private static Stream<String> row(List<String> first, Stream<String> middle, List<String> last) {
        return Stream.concat(Stream.concat(first.stream(), middle), last.stream());
    }

    /** A row for each job, by rank. One that never started has no start. */
    public static void writeStarts(Schedule schedule, Appendable out) throws IOException {
        CSVPrinter csv = FORMAT.print(out);
        csv.printRecord("id", "start", "hosts");
        for (int rank = 0; rank < schedule.size(); rank++) {
            csv.printRecord(
                    text(schedule.job(rank).name()),
                    schedule.ran(rank) ? Long.toString(schedule.start(rank)) : "",
                    text(String.join("+", schedule.hosts(rank))));
        }
    }

    /** A spreadsheet would run a cell that begins like a formula. */
    private static String text(String cell) {
        return !cell.isEmpty() && "=+-@\t\r".indexOf(cell.charAt(0)) >= 0 ? "'" + cell : cell;
    }
}
