package dev.oarlock.sim.command;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.learn.Split;
import dev.oarlock.sim.learn.TrainingSource;
import dev.oarlock.sim.report.StudyNotes;
import dev.oarlock.sim.trace.Pod;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that name one workload to train on, and its split into training, validation and held-out jobs. */
final class SourceOptions {
    /** Between the options of one source and those of the next. */
    static final String AND = "and";

    private static final int SMALLEST_BATCH = 10;

    @Mixin
    private InputOptions input = new InputOptions();

    @Option(
            names = "--split",
            paramLabel = "TRAIN,VALIDATE",
            description =
                    "The first jobs, to train on, and the next, to choose the checkpoint on. The rest are held out. The default is 60%%,10%%.")
    private String split = "60%,10%";

    @Option(
            names = "--batches",
            paramLabel = "PODS",
            split = ",",
            description = "Cut a pod list into contended batches of these sizes, as generate --from does.")
    private List<Integer> batches = new ArrayList<>();

    /** These, and those of the words that follow them: each further source begins with {@link #AND}. */
    List<SourceOptions> with(List<String> words) {
        if (!words.isEmpty() && !words.get(0).equals(AND)) {
            throw Refusal.malformed(
                    Excerpt.of(words.get(0)) + " is no option; a further source begins with: " + AND + " --trace FILE");
        }
        List<SourceOptions> all = new ArrayList<>(List.of(this));
        for (int from = 0; from < words.size(); ) {
            List<String> own = words.stream()
                    .skip(from + 1L)
                    .takeWhile(word -> !word.equals(AND))
                    .toList();
            try {
                all.add(parse(own));
            } catch (CommandLine.ParameterException misuse) {
                throw Refusal.malformed("in source " + (all.size() + 1) + ": " + misuse.getMessage()
                        + "; options of the training itself go before the first '" + AND + "'");
            }
            from += own.size() + 1;
        }
        return all;
    }

    static SourceOptions parse(List<String> words) {
        SourceOptions options = new SourceOptions();
        new CommandLine(options).setExpandAtFiles(false).parseArgs(words.toArray(String[]::new));
        return options;
    }

    List<String> files() {
        return input.files();
    }

    TrainingSource read(Terminal terminal) throws IOException, InterruptedException {
        ReplayInput read = input.read(Policies.onClassPath(), terminal);
        StudyNotes.omissions(read).forEach(terminal::notice);
        if (batches.isEmpty()) {
            return TrainingSource.ofLog(read, Split.parse(split, read.jobs().size()));
        }
        List<Pod> pods = input.pods(read.setup().nodes());
        Split parts = Split.parse(split, pods.size());
        int largest = Math.min(parts.training(), parts.validation());
        if (batches.stream().anyMatch(size -> size < SMALLEST_BATCH || size > largest)) {
            throw Refusal.malformed("a batch must have from " + SMALLEST_BATCH + " pods up to the " + largest
                    + " that training and validation each have; lower --batches, or change --split");
        }
        return TrainingSource.ofBatches(read, pods, parts, batches);
    }
}
