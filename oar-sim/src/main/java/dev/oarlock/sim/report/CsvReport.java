package dev.oarlock.sim.report;

import dev.oarlock.core.replay.Schedule;
import dev.oarlock.sim.experiment.Result;
import dev.oarlock.sim.experiment.Study;
import dev.oarlock.sim.experiment.Variant;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** A study for a spreadsheet. */
public final class CsvReport {
    private static final CSVFormat FORMAT =
            CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();

    private CsvReport() {}

    /** A row for each replay. */
    public static void writeFigures(Study study, Appendable out) throws IOException {
        List<Figure> figures = Figure.of(study);
        CSVPrinter csv = FORMAT.print(out);
        csv.printRecord(Stream.concat(
                Stream.of("policy", "placement", "what_if"), figures.stream().map(Figure::key)));
        for (Result result : study.results()) {
            Variant variant = result.variant();
            csv.printRecord(Stream.concat(
                    Stream.of(
                            variant.choice().policy(),
                            variant.choice().placement(),
                            variant.change().isEmpty() ? "" : "with " + variant.change()),
                    figures.stream().map(figure -> figure.value(result).toPlainString())));
        }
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
