package dev.oarlock.sim.report;

import dev.oarlock.core.replay.Metrics;
import dev.oarlock.sim.learn.AblationStudy;
import dev.oarlock.sim.learn.Objective;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats an {@link AblationStudy} as Markdown tables. Every figure is a geometric mean of ratios to the baseline's. */
public final class AblationReport {
    private static final List<Objective> SHOWN =
            List.of(Objective.WAIT, Objective.LONGEST_WAIT, Objective.GPU, Objective.CPU, Objective.BALANCE);

    private static final BatchFilter ALL_BATCHES = (cluster, jobs) -> true;

    private interface BatchFilter {
        boolean includes(int cluster, int jobs);
    }

    private final List<AblationStudy.Arm> arms;
    private final List<String> clusters;
    private final List<Integer> sizes;
    private final AblationStudy.Trial baseline;
    private final StringBuilder text = new StringBuilder();

    private AblationReport(List<AblationStudy.Arm> arms, List<String> clusters, List<Integer> sizes) {
        this.arms = arms;
        this.clusters = clusters;
        this.sizes = sizes;
        baseline = arms.stream()
                .filter(arm -> arm.name().equals(AblationStudy.BASELINE))
                .findFirst()
                .orElseThrow()
                .trials()
                .get(0);
    }

    public static String of(List<AblationStudy.Arm> arms, List<String> clusters, List<Integer> sizes) {
        AblationReport report = new AblationReport(arms, clusters, sizes);
        report.overall();
        SHOWN.forEach(report::bySetting);
        return ReportText.printable(report.text.toString());
    }

    private void overall() {
        text.append("Ratios to " + AblationStudy.BASELINE + " on all held-out batches:\n\n");
        header(Stream.of(
                        Stream.of("", ""),
                        SHOWN.stream().map(AblationReport::label),
                        Stream.of("Mean wait, by seed", "Training (s)", "Pass (µs)"))
                .flatMap(part -> part));
        String group = "";
        for (AblationStudy.Arm arm : arms) {
            DoubleSummaryStatistics waits = arm.trials().stream()
                    .mapToDouble(trial -> ratio(List.of(trial), Objective.WAIT, ALL_BATCHES))
                    .summaryStatistics();
            row(Stream.of(
                            Stream.of(arm.group().equals(group) ? "" : arm.group(), arm.name()),
                            SHOWN.stream().map(objective -> cell(arm, objective, ALL_BATCHES)),
                            Stream.of(
                                    waits.getCount() < 2
                                            ? ""
                                            : String.format(Locale.ROOT, "%.2f-%.2f", waits.getMin(), waits.getMax()),
                                    mean(arm, AblationStudy.Trial::trainingSeconds),
                                    mean(arm, AblationStudy.Trial::passMicros)))
                    .flatMap(part -> part));
            group = arm.group();
        }
    }

    private void bySetting(Objective objective) {
        text.append('\n').append(label(objective)).append(", by cluster and batch size:\n\n");
        List<AblationStudy.Arm> shown = arms.stream()
                .filter(arm -> List.of(AblationStudy.HEURISTICS, AblationStudy.IMITATION)
                        .contains(arm.group()))
                .filter(arm -> !arm.name().equals(AblationStudy.BASELINE))
                .toList();
        header(Stream.concat(Stream.of("Cluster", "Pods"), shown.stream().map(AblationStudy.Arm::name)));
        for (int at = 0; at < clusters.size(); at++) {
            int cluster = at;
            for (int size : sizes) {
                row(Stream.concat(
                        Stream.of(clusters.get(cluster), ReportText.count(size)),
                        shown.stream()
                                .map(arm ->
                                        cell(arm, objective, (source, jobs) -> source == cluster && jobs == size))));
            }
        }
    }

    private static String label(Objective objective) {
        return switch (objective) {
            case WAIT -> "Mean wait";
            case LONGEST_WAIT -> "Longest wait";
            case GPU, CPU -> objective + " allocation";
            case BALANCE -> "Load variance";
            case SLOWDOWN, COMPLETION, ENERGY, FAIRNESS, QUEUE -> objective.text();
        };
    }

    private String cell(AblationStudy.Arm arm, Objective objective, BatchFilter batches) {
        double ratio = ratio(arm.trials(), objective, batches);
        return objective == Objective.GPU || objective == Objective.CPU
                ? String.format(Locale.ROOT, "%.3f", 1 / ratio)
                : String.format(Locale.ROOT, "%.2f", ratio);
    }

    private double ratio(List<AblationStudy.Trial> trials, Objective objective, BatchFilter batches) {
        DoubleSummaryStatistics logs = new DoubleSummaryStatistics();
        for (int source = 0; source < clusters.size(); source++) {
            List<Metrics> easy = baseline.runs().get(source);
            for (int batch = 0; batch < easy.size(); batch++) {
                if (batches.includes(source, easy.get(batch).jobs())) {
                    for (AblationStudy.Trial trial : trials) {
                        logs.accept(Math.log(
                                objective.ratio(trial.runs().get(source).get(batch), easy.get(batch))));
                    }
                }
            }
        }
        return Math.exp(logs.getAverage());
    }

    private static String mean(AblationStudy.Arm arm, ToDoubleFunction<AblationStudy.Trial> figure) {
        double mean = arm.trials().stream().mapToDouble(figure).average().orElse(0);
        return mean == 0 ? "" : ReportText.count(Math.round(mean));
    }

    private void header(Stream<String> cells) {
        List<String> names = cells.toList();
        row(names.stream());
        text.append("|---".repeat(names.size())).append("|\n");
    }

    private void row(Stream<String> cells) {
        text.append(cells.collect(Collectors.joining(" | ", "| ", " |\n")));
    }
}
