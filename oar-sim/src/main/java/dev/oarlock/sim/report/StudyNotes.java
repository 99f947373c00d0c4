package dev.oarlock.sim.report;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.replay.PowerModel;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.Score;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.Study;
import dev.oarlock.sim.trace.Omissions;
import dev.oarlock.sim.trace.Trace;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The sentences around a report's tables: what was replayed, what was left out, the warnings and the assumptions. */
public final class StudyNotes {
    private static final int MOST_RESOURCES = 20;
    private static final int LONGEST_NAME = 40;

    private StudyNotes() {}

    static String title(Study study) {
        ReplayInput input = study.input();
        return ReportText.count(input.jobs().size(), "job") + " of "
                + fileName(input.trace().origin().name()) + " on "
                + cluster(input.setup().cluster(), input);
    }

    private static String cluster(Cluster cluster, ReplayInput input) {
        Amounts capacity = cluster.capacity();
        if (input.coresPerNode().isPresent()) {
            return ReportText.count(capacity.cores(), "processor");
        }
        return ReportText.count(cluster.nodes().size(), "node") + " with " + ReportText.count(capacity.cores(), "core")
                + (capacity.gpuThousandths() > 0 ? " and " + ReportText.count((long) capacity.gpus(), "GPU") : "");
    }

    static List<String> notes(Study study) {
        ReplayInput input = study.input();
        List<String> notes = new ArrayList<>(records(input.trace()));
        notes.addAll(omissions(input));
        input.recordedMeanWait()
                .ifPresent(wait ->
                        notes.add("The log records a mean wait of " + ReportText.length(wait) + " for these jobs."));
        study.results().stream()
                .filter(result ->
                        !result.variant().setup().nodes().equals(input.setup().nodes()))
                .findFirst()
                .ifPresent(result -> notes.add("With " + result.variant().change() + ": "
                        + cluster(result.schedule().cluster(), input) + "."));
        return notes;
    }

    /** How many records were dropped or changed, and why. */
    public static List<String> records(Trace trace) {
        List<String> lines = new ArrayList<>();
        long records = trace.origin().records();
        lines.add("Kept " + ReportText.count(trace.jobs().size()) + " of " + ReportText.count(records, "record") + ".");
        trace.dropped().forEach((cause, count) -> lines.add("Dropped " + ReportText.count(count) + ": " + cause + "."));
        trace.adjusted()
                .forEach((cause, count) -> lines.add("Adjusted " + ReportText.count(count) + ": " + cause + "."));
        return lines;
    }

    /** What the replay lacks of its trace and of its list of nodes. */
    public static List<String> omissions(ReplayInput input) {
        Trace.Origin origin = input.trace().origin();
        List<String> lines = new ArrayList<>(omissions(origin.name(), origin.omissions(), "job"));
        lines.addAll(omissions(input.cluster(), input.nodeOmissions(), "node"));
        return lines;
    }

    /** What it lacks of one file, each record of which is a {@code noun}. */
    public static List<String> omissions(String file, Omissions omissions, String noun) {
        List<String> lines = new ArrayList<>();
        Map<String, Long> resources = omissions.resources();
        resources.entrySet().stream()
                .limit(MOST_RESOURCES)
                .forEach(resource -> lines.add("Left out " + ReportText.shortened(resource.getKey(), LONGEST_NAME)
                        + " of " + ReportText.count(resource.getValue(), noun) + "."));
        if (resources.size() > MOST_RESOURCES) {
            lines.add("Left out " + ReportText.count(resources.size() - MOST_RESOURCES, "more resource")
                    + ", which --json lists.");
        }
        // One sentence for the columns that one fix brings, since sacct's command is long.
        omissions.columns().stream()
                .collect(Collectors.groupingBy(
                        Omissions.Column::remedy,
                        LinkedHashMap::new,
                        Collectors.mapping(
                                column -> "no column " + column.name() + ", so " + column.effect(),
                                Collectors.joining(", and "))))
                .forEach((remedy, gaps) -> lines.add(fileName(file) + " has " + gaps + "; " + remedy));
        return lines;
    }

    /** What makes a result less than it seems. */
    public static List<String> warnings(Study study) {
        List<String> warnings = new ArrayList<>();
        for (ReplayResult result : study.results()) {
            Schedule schedule = result.schedule();
            schedule.firstFallback()
                    .ifPresent(first -> warnings.add(
                            first.policy() + " failed in " + ReportText.count(schedule.fallbacks(), "cycle")
                                    + ", and easy took its place. The first time: " + first.cause()));
            if (schedule.neverStarted() > 0) {
                warnings.add(
                        result.variant().label() + " never started " + ReportText.count(schedule.neverStarted(), "job")
                                + ", counted as waiting to the end. A quota or the policy holds them back for good.");
            }
        }
        return warnings;
    }

    /** What the energy and the score rest on. */
    static List<String> assumptions(Study study) {
        PowerModel power = study.runner().power();
        Score weights = study.weights();
        List<String> lines = new ArrayList<>();
        lines.add("Power in watts, idle to busy: %s to %s for a core, %s to %s for a GPU.%s"
                .formatted(
                        plain(power.coreIdle()),
                        plain(power.coreBusy()),
                        plain(power.gpuIdle()),
                        plain(power.gpuBusy()),
                        power.emptyNode() == 1
                                ? ""
                                : " An empty node draws " + plain(power.emptyNode()) + " of its idle power."));
        if (study.baseline().isPresent()) {
            lines.add("Score weights: completion %s, utilisation %s, response %s, energy %s, queue %s."
                    .formatted(
                            plain(weights.completion()),
                            plain(weights.utilisation()),
                            plain(weights.response()),
                            plain(weights.energy()),
                            plain(weights.queue())));
        }
        return lines;
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }

    static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
