package dev.oarlock.sim.command;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.learn.AblationStudy;
import dev.oarlock.sim.learn.TrainingSource;
import dev.oarlock.sim.report.AblationReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code oarsim study} command, which runs an {@link AblationStudy}. */
@Command(
        name = "study",
        description =
                "Train many variants of the learned policies on GPU batches, and compare them as Markdown tables.",
        footer = {
            "%nExample: oarsim study --pods pods.csv --clusters small.csv,mixed.csv --dir study",
            "After an interruption, the same command goes on from what is in DIR."
        })
public final class StudyCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Option(names = "--pods", paramLabel = "FILE", required = true, description = "An Alibaba pod list.")
    private String pods = "";

    @Option(names = "--clusters", paramLabel = "FILE", split = ",", required = true, description = "Their nodes.")
    private List<String> clusters = new ArrayList<>();

    @Option(names = "--dir", paramLabel = "DIR", required = true, description = "Where finished trainings are kept.")
    private Path folder = Path.of("");

    @Option(names = "--split", paramLabel = "TRAIN,VALIDATE", description = "As in train. The default is 3000,1000.")
    private String split = "3000,1000";

    @Option(
            names = "--batches",
            paramLabel = "PODS",
            split = ",",
            defaultValue = "200,500,1000",
            description = "Their sizes. The default is 200,500,1000.")
    private List<Integer> batches = new ArrayList<>();

    @Option(names = "--seeds", paramLabel = "N", description = "How often each variant is trained. The default is 3.")
    private int seeds = 3;

    @Option(names = "--rounds", paramLabel = "N", description = "Of each training. The default is 30.")
    private int rounds = 30;

    public StudyCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (seeds < 1 || rounds < 1) {
            throw Refusal.malformed("--seeds and --rounds must be 1 or more");
        }
        String sizes = batches.stream().map(String::valueOf).collect(Collectors.joining(","));
        List<TrainingSource> sources = new ArrayList<>();
        for (String cluster : clusters) {
            TrainingSource source = SourceOptions.parse(List.of(
                            "--trace=" + pods, "--cluster=" + cluster, "--split=" + split, "--batches=" + sizes))
                    .read(terminal);
            if (source.heldOut().stream()
                            .map(batch -> batch.jobs().size())
                            .distinct()
                            .count()
                    < batches.size()) {
                throw Refusal.malformed(
                        "too few pods are held out for a batch of each size; lower --split or --batches");
            }
            sources.add(source);
        }
        try {
            Files.createDirectories(folder);
        } catch (IOException failure) {
            throw Refusal.malformed("cannot make the folder " + folder + "; name another with --dir");
        }
        List<AblationStudy.Arm> arms = new AblationStudy(sources, folder, seeds, rounds, terminal::notice).run();
        List<String> names = clusters.stream()
                .map(file -> file.replaceAll(".*/|\\.csv$", ""))
                .toList();
        terminal.out().print(AblationReport.of(arms, names, batches));
        sources.get(0).credits().forEach(credit -> terminal.out().println("\n" + credit));
        return 0;
    }
}
