package dev.oarlock.sim.command;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.sim.learn.AtomicFile;
import dev.oarlock.sim.learn.HeldOutComparison;
import dev.oarlock.sim.learn.Recipe;
import dev.oarlock.sim.learn.Reward;
import dev.oarlock.sim.learn.Trainer;
import dev.oarlock.sim.learn.TrainingSource;
import dev.oarlock.sim.report.ReportText;
import dev.oarlock.sim.report.TrainingReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code oarsim train} command. */
@Command(
        name = "train",
        description = "Train a model, and show it beside the heuristics on jobs that it has not seen.",
        footer = {
            "%nExamples: oarsim train --trace live --out site.model --html training.html",
            "          oarsim train --out both.model --trace one.swf and --trace other.swf",
            "After an interruption, the same command goes on from OUT.checkpoint."
        })
public final class TrainCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private SourceOptions first = new SourceOptions();

    @Option(
            names = {"-o", "--out"},
            paramLabel = "OUT",
            required = true,
            description = "Write the model here.")
    private Path out = Path.of("");

    @Mixin
    private RecipeOptions recipeOptions = new RecipeOptions();

    @Option(
            names = "--minutes",
            paramLabel = "M",
            description = "Stop learning after so long, even with rounds left. The default is 9.")
    private double minutes = 9;

    @Option(names = "--html", paramLabel = "OUT.html", description = "Write the report with plots.")
    private @Nullable Path html;

    @Parameters(paramLabel = "and SOURCE", description = "A further source: --trace and the options that go with it.")
    private List<String> more = new ArrayList<>();

    public TrainCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Recipe recipe = recipeOptions.recipe();
        if (!(minutes >= 0 && minutes <= 1e6)) {
            throw Refusal.malformed("--minutes must be from 0 to 1000000");
        }
        List<SourceOptions> named = first.with(more);
        List<String> inputs =
                named.stream().flatMap(one -> one.files().stream()).toList();
        Path checkpoint = Path.of(out + ".checkpoint");
        Terminal.checkOutputs(inputs, out, checkpoint, html);
        List<TrainingSource> sources = new ArrayList<>();
        for (SourceOptions source : named) {
            sources.add(source.read(terminal));
        }

        Trainer.TrainingResult outcome = new Trainer(recipe, sources, new ProgressDisplay(recipe))
                .train(checkpoint, Duration.ofMillis((long) (minutes * 60_000)));
        terminal.clearProgress();
        AtomicFile.write(out, ModelFile.write(outcome.model()));
        report(sources, outcome, recipe.reward());
        if (outcome.rounds() < recipe.rounds()) {
            terminal.notice("time ran out after " + outcome.rounds() + " of " + recipe.rounds()
                    + " rounds; the same command goes on from there");
        } else {
            Files.delete(checkpoint);
        }
        return 0;
    }

    private void report(List<TrainingSource> sources, Trainer.TrainingResult outcome, Reward reward)
            throws IOException {
        terminal.notice("wrote " + out + "; comparing it on the held-out jobs");
        TrainingReport report = new TrainingReport(
                sources,
                outcome,
                sources.stream()
                        .filter(source -> !source.heldOut().isEmpty())
                        .map(source -> HeldOutComparison.of(outcome.model(), source, reward))
                        .toList());
        if (html != null) {
            terminal.write(html, report::writeHtml);
        }
        terminal.out().print(report.text());
    }

    private final class ProgressDisplay implements Trainer.ProgressListener {
        private final Recipe recipe;

        ProgressDisplay(Recipe recipe) {
            this.recipe = recipe;
        }

        @Override
        public void advanced(double done, double seconds) {
            terminal.progress(done, seconds);
        }

        @Override
        public void validated(Trainer.Point point, boolean best) {
            terminal.clearProgress();
            terminal.notice(String.format(
                    Locale.ROOT,
                    "round %d of %d, after %s: validation loss %.3f%s",
                    point.round(),
                    recipe.rounds(),
                    ReportText.length(point.seconds()),
                    point.loss(),
                    best ? ", the best so far" : ""));
        }

        @Override
        public void resumed(int round) {
            terminal.notice("going on from round " + round);
        }
    }
}
