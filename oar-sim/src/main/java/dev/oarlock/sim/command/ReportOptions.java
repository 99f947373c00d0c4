package dev.oarlock.sim.command;

import dev.oarlock.sim.experiment.Study;
import dev.oarlock.sim.report.CsvReport;
import dev.oarlock.sim.report.HtmlReport;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name report files, which {@code replay} and {@code compare} share. */
final class ReportOptions {
    @Option(
            names = "--per-user",
            paramLabel = "OUT.csv",
            description = "Write how each user fared: waits, and share received against share due.")
    @Nullable
    Path perUser;

    @Option(names = "--html", paramLabel = "OUT.html", description = "Write a report with plots.")
    @Nullable
    Path html;

    void write(Study study, Terminal terminal) throws IOException {
        if (perUser != null) {
            terminal.write(perUser, out -> CsvReport.writeUsers(study, out));
        }
        if (html != null) {
            terminal.write(html, out -> HtmlReport.write(study, out));
        }
    }
}
