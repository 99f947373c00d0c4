package dev.oarlock.sim.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.sim.experiment.PolicyChoice;
import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.Study;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;

/** A study as one page that needs no other file and no network. Its data goes in as JSON, and is only ever shown as text. */
public final class HtmlReport {
    private static final String LIBRARY = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";
    private static final Pattern SLOT = Pattern.compile("/\\*(\\w+)\\*/");
    private static final int SLICES = 240;
    private static final int MOST_USERS = 30;

    private record Cell(String text, boolean best) {}

    private record FigureRow(String label, List<Cell> cells) {}

    private record ReplayPlots(
            String label,
            ScheduleCurves.OverTime overTime,
            List<double[]> waits,
            GanttBoxes.TimeSpan window,
            Map<String, GanttBoxes> gantt,
            List<List<String>> users) {}

    private record StudyPage(
            String title,
            List<String> notes,
            List<String> warnings,
            List<String> footnotes,
            List<FigureRow> table,
            long step,
            int reference,
            List<ReplayPlots> runs,
            WaitBreakdown bySize,
            WaitBreakdown byUser,
            List<String> userHeadings,
            String userCaption) {}

    private HtmlReport() {}

    public static void write(Study study, Appendable out) throws IOException {
        fill("report", page(study), out);
    }

    /** The page and the script of that name, with their data. */
    static void fill(String name, Object page, Appendable out) throws IOException {
        // With no "<" in it, the data cannot end its script element.
        String data = Json.text(page).replace("<", "\\u003c");
        Map<String, String> parts = Map.of(
                "data",
                data,
                "library",
                resource(LIBRARY),
                "style",
                resource("common.css"),
                "script",
                resource("common.js") + resource(name + ".js"));
        out.append(SLOT.matcher(resource(name + ".html"))
                .replaceAll(slot -> Matcher.quoteReplacement(Objects.requireNonNull(parts.get(slot.group(1))))));
    }

    private static StudyPage page(Study study) {
        List<ReplayResult> results = study.results();
        long longest = results.stream()
                .mapToLong(result -> result.metrics().makespan())
                .max()
                .orElse(0);
        long step = longest / SLICES + 1;
        int reference = IntStream.range(0, results.size())
                .filter(at -> results.get(at).variant().label().equals(PolicyChoice.EASY.text()))
                .findFirst()
                .orElse(0);

        List<String> footnotes = new ArrayList<>(StudyNotes.assumptions(study));
        footnotes.addAll(study.input().trace().origin().credits());
        int users = results.get(0).users().size();
        return new StudyPage(
                StudyNotes.title(study),
                StudyNotes.notes(study),
                StudyNotes.warnings(study),
                footnotes,
                table(study),
                step,
                reference,
                results.stream().map(result -> run(result, step)).toList(),
                WaitBreakdown.bySize(results),
                WaitBreakdown.byUser(results),
                UserFigure.headings(),
                String.join(" ", UserFigure.LEGEND)
                        + (users > MOST_USERS
                                ? " These are " + MOST_USERS + " of " + ReportText.count(users, "user") + "."
                                : ""));
    }

    private static List<FigureRow> table(Study study) {
        List<ReplayResult> results = study.results();
        return ReplayFigure.of(study).stream()
                .filter(ReplayFigure::inTables)
                .map(figure -> new FigureRow(
                        figure.label(),
                        results.stream()
                                .map(result -> new Cell(figure.text(result), figure.isBest(result, results)))
                                .toList()))
                .toList();
    }

    private static ReplayPlots run(ReplayResult result, long step) {
        Schedule schedule = result.schedule();
        GanttBoxes.TimeSpan window = GanttBoxes.window(schedule);
        Map<String, GanttBoxes> gantt = new LinkedHashMap<>();
        if (result.metrics().gpuAllocation() > 0) {
            gantt.put("GPUs", GanttBoxes.of(schedule, window, Pool.Kind.GPU));
        }
        gantt.put("Cores", GanttBoxes.of(schedule, window, Pool.Kind.CORES));
        return new ReplayPlots(
                result.variant().label(),
                ScheduleCurves.overTime(schedule, step),
                ScheduleCurves.waits(schedule),
                window,
                gantt,
                result.users().stream().limit(MOST_USERS).map(UserFigure::row).toList());
    }

    private static String resource(String name) throws IOException {
        return IOUtils.toString(Objects.requireNonNull(HtmlReport.class.getResource(name), name), UTF_8);
    }
}
