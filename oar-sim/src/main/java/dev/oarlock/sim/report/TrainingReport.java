package dev.oarlock.sim.report;

import dev.oarlock.sim.learn.HeldOutComparison;
import dev.oarlock.sim.learn.Trainer;
import dev.oarlock.sim.learn.TrainingSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The text and HTML reports of a training: its learning curves, and a comparison for each source that has held-out
 * jobs.
 */
public record TrainingReport(
        List<TrainingSource> sources, Trainer.TrainingResult outcome, List<HeldOutComparison> verdicts) {
    private record TrainingPage(
            List<String> notes,
            List<String> sources,
            List<Trainer.Point> curve,
            int chosen,
            List<HeldOutComparison> verdicts,
            List<String> footnotes) {}

    private List<String> notes() {
        List<String> notes = new ArrayList<>();
        int chosen = outcome.chosen().round();
        notes.add("Trained " + outcome.model().algorithm() + " for " + ReportText.count(outcome.rounds(), "round")
                + " in "
                + ReportText.length(outcome.seconds()) + ". The model is that of round " + chosen
                + ", which did best on the validation jobs.");
        if (chosen == 0 && outcome.rounds() > 0) {
            notes.add("Reinforcement learning did not improve on where it started.");
        }
        sources.stream()
                .filter(source -> source.heldOut().isEmpty())
                .forEach(source -> notes.add(source.name() + " has no held-out jobs, so the model is untested there."));
        return notes;
    }

    public String text() {
        List<String> lines = new ArrayList<>(notes());
        lines.add("");
        lines.add("Loss on the validation jobs (easy:best has 0, and less is better)");
        List<List<String>> rows = new ArrayList<>();
        rows.add(row("Round", point -> Integer.toString(point.round())));
        for (int at = 0; at < sources.size(); at++) {
            int source = at;
            rows.add(row(
                    sources.get(at).name(),
                    point -> String.format(Locale.ROOT, "%.2f", point.losses().get(source))));
        }
        lines.addAll(TextReport.aligned(rows));
        for (HeldOutComparison verdict : verdicts) {
            lines.add("");
            lines.add(verdict.title());
            lines.addAll(TextReport.aligned(verdict.table()));
            lines.addAll(verdict.findings());
        }
        lines.add("");
        lines.add(outcome.model().notes());
        return ReportText.printable(String.join("\n", lines)) + "\n";
    }

    private List<String> row(String label, Function<Trainer.Point, String> cell) {
        return Stream.concat(Stream.of(label), outcome.curve().stream().map(cell))
                .toList();
    }

    public void writeHtml(Appendable out) throws IOException {
        HtmlReport.fill(
                "training",
                new TrainingPage(
                        notes(),
                        sources.stream().map(TrainingSource::name).toList(),
                        outcome.curve(),
                        outcome.chosen().round(),
                        verdicts,
                        outcome.model().notes().lines().toList()),
                out);
    }
}
