package dev.oarlock.sim.command;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.generate.PodBatches;
import dev.oarlock.sim.generate.SyntheticWorkload;
import dev.oarlock.sim.report.StudyNotes;
import dev.oarlock.sim.trace.HistoryFile;
import dev.oarlock.sim.trace.InputLines;
import dev.oarlock.sim.trace.NodeList;
import dev.oarlock.sim.trace.Pod;
import dev.oarlock.sim.trace.PodList;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code oarsim generate} command. */
@Command(
        name = "generate",
        description =
                "Make up a workload for a cluster, or cut a contended batch from a GPU trace. The default cluster is 4 nodes with 96 cores and 8 GPUs each.",
        footer = "%nExample: oarsim generate --nodes 8 --cores 64 --gpus 4 --load 0.9 --out jobs.jsonl")
public final class GenerateCommand implements Callable<Integer> {
    private static final int MOST_JOBS = 10_000_000;
    private static final int MOST_USERS = 100_000;
    private static final int USUAL_JOBS = 5000;
    private static final double USUAL_LOAD = 0.8;

    private final Terminal terminal;

    @Mixin
    private ClusterOptions cluster = new ClusterOptions();

    @Option(
            names = "--jobs",
            paramLabel = "N",
            description = "How many. The default is 5000, or all the pods of --from.")
    private @Nullable Integer jobs;

    @Option(
            names = "--load",
            paramLabel = "L",
            description =
                    "The part of the cluster that the jobs ask for while they arrive. The default is 0.8, or 1 with --from.")
    private @Nullable Double load;

    @Option(names = "--users", paramLabel = "N", description = "How many users send them. The default is 20.")
    private int users = 20;

    @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same jobs. The default is 1.")
    private long seed = 1;

    @Option(
            names = "--from",
            paramLabel = "PODS.csv",
            description = "Cut a batch from this Alibaba pod list, and write it in the same format.")
    private @Nullable Path from;

    @Option(names = "--skip", paramLabel = "N", description = "With --from: begin after N suitable pods.")
    private int skip;

    @Option(
            names = {"-o", "--out"},
            paramLabel = "FILE",
            description = "Write here, and not to standard output.")
    private @Nullable Path out;

    public GenerateCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if ((jobs != null && (jobs < 1 || jobs > MOST_JOBS)) || users < 1 || users > MOST_USERS) {
            throw Refusal.pastLimit("--jobs must be from 1 to " + MOST_JOBS + ", and --users from 1 to " + MOST_USERS);
        }
        if (skip < 0 || (skip > 0 && from == null)) {
            throw Refusal.malformed("--skip counts the pods of --from, from 0");
        }
        double offered = Objects.requireNonNullElse(load, from == null ? USUAL_LOAD : 1);
        WhatIfOptions.checkLoad(offered);
        Terminal.checkOutputs(List.of(cluster.name(), Objects.toString(from, "")), out);
        Optional<NodeList> listed = cluster.read();
        listed.ifPresent(nodes ->
                StudyNotes.omissions(cluster.name(), nodes.omissions(), "node").forEach(terminal::notice));
        Setup setup = listed.map(NodeList::setup).orElseGet(() -> Setup.of(ClusterFile.uniform(4, 96, 8)));
        if (from == null) {
            List<TraceJob> made = SyntheticWorkload.generate(
                    setup.nodes(), Objects.requireNonNullElse(jobs, USUAL_JOBS), users, offered, seed);
            terminal.write(out, writer -> HistoryFile.write(setup, made, writer));
        } else {
            List<Pod> batch = PodBatches.cut(chosen(from, setup.nodes()), setup.nodes(), offered);
            terminal.write(out, writer -> PodList.write(batch, writer));
        }
        return 0;
    }

    private List<Pod> chosen(Path file, List<Hardware> nodes) {
        try (InputLines lines = InputLines.open(file)) {
            List<Pod> read = PodList.read(
                    lines,
                    omissions ->
                            StudyNotes.omissions(lines.name(), omissions, "pod").forEach(terminal::notice));
            List<Pod> pods = PodBatches.suitable(read, nodes);
            long end = jobs == null ? pods.size() : (long) skip + jobs;
            if (skip >= pods.size() || end > pods.size()) {
                throw Refusal.malformed(file + " has only " + pods.size()
                        + " pods that ran and suit the cluster; lower --skip or --jobs");
            }
            return pods.subList(skip, (int) end);
        }
    }
}
