package dev.oarlock.sim.command;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.generate.PodBatches;
import dev.oarlock.sim.report.StudyNotes;
import dev.oarlock.sim.trace.InputLines;
import dev.oarlock.sim.trace.NodeList;
import dev.oarlock.sim.trace.Omissions;
import dev.oarlock.sim.trace.Pod;
import dev.oarlock.sim.trace.PodList;
import dev.oarlock.sim.trace.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that choose the trace, the jobs within it and the cluster, and the reading of those. */
public final class InputOptions {
    private static final String STANDARD_INPUT = "-";

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            required = true,
            description =
                    "An SWF log, an Alibaba pod list, sacct's output or a history, plain or gzipped. '-' is standard input, and 'live' the running cluster.")
    private String file = "";

    @Mixin
    private ClusterOptions cluster = new ClusterOptions();

    @Option(names = "--since", paramLabel = "DATE", description = "Only jobs submitted from then on.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "DATE", description = "Only jobs submitted before then.")
    private @Nullable String until;

    @Option(names = "--skip", paramLabel = "N", description = "Leave out the first N of the jobs that are kept.")
    private int skip;

    @Option(names = "--limit", paramLabel = "N", description = "Take N of them at most.")
    private int limit = Integer.MAX_VALUE;

    /** The names of the files that are read. */
    public List<String> files() {
        return List.of(file, cluster.name());
    }

    public ReplayInput read(Policies policies, Terminal terminal) throws IOException, InterruptedException {
        if (skip < 0 || limit < 1) {
            throw Refusal.malformed("--skip cannot be below 0, nor --limit below 1");
        }
        Optional<NodeList> listed = cluster.read();
        Optional<Setup> named = listed.map(NodeList::setup);
        Trace trace = trace(named.map(Setup::nodes).orElse(List.of()), terminal);
        Optional<Setup> own = trace.origin().setup();
        // A history on other hardware keeps its queues and quotas.
        Setup setup = named.map(other -> own.isPresent() && other.equals(Setup.of(other.nodes()))
                        ? own.get().withNodes(other.nodes())
                        : other)
                .or(() -> own)
                .orElseThrow(() ->
                        Refusal.malformed(trace.origin().name() + " does not say what cluster it ran on (an SWF log"
                                + " would in '; MaxProcs: N'); add --cluster FILE, or --nodes N --cores C"));
        Trace fitting = trace.fitting(setup, policies, "the cluster");
        int kept = fitting.jobs().size();
        Omissions ofNodes = listed.map(NodeList::omissions).orElse(Omissions.NONE);
        if (kept == 0) {
            List<String> causes = new ArrayList<>(StudyNotes.records(fitting));
            causes.addAll(
                    StudyNotes.omissions(trace.origin().name(), trace.origin().omissions(), "job"));
            causes.addAll(StudyNotes.omissions(cluster.name(), ofNodes, "node"));
            throw Refusal.malformed(trace.origin().name() + " has no job to replay. " + String.join(" ", causes));
        }
        if (skip >= kept) {
            throw Refusal.malformed(
                    "--skip " + skip + " leaves none of the " + kept + " jobs that are kept; skip fewer");
        }
        return new ReplayInput(
                fitting,
                named.isPresent() ? cluster.name() : file,
                setup,
                ofNodes,
                named.isPresent() ? OptionalInt.empty() : trace.origin().coresPerNode(),
                fitting.jobs().subList(skip, (int) Math.min(kept, (long) skip + limit)));
    }

    /** The chosen pods of a pod list, of those that suit the cluster. */
    List<Pod> pods(List<Hardware> nodes) {
        if (file.equals(STANDARD_INPUT) || file.equals(LiveCluster.NAME)) {
            throw Refusal.malformed("batches are cut from a pod list in a file; name one with --trace");
        }
        try (InputLines lines = InputLines.open(Path.of(file))) {
            return PodBatches.suitable(PodList.read(lines), nodes).stream()
                    .skip(skip)
                    .limit(limit)
                    .toList();
        }
    }

    private Trace trace(List<Hardware> nodes, Terminal terminal) throws IOException, InterruptedException {
        long now = Instant.now().getEpochSecond();
        long from = since == null ? Long.MIN_VALUE : Dates.parse(since, terminal.zone(), now);
        long to = until == null ? Long.MAX_VALUE : Dates.parse(until, terminal.zone(), now);
        if (file.equals(LiveCluster.NAME)) {
            List<String> dates = new ArrayList<>();
            Optional.ofNullable(since).ifPresent(date -> dates.add("--since=" + date));
            Optional.ofNullable(until).ifPresent(date -> dates.add("--until=" + date));
            return LiveCluster.read(dates, lines -> Trace.read(lines, nodes, terminal.zone()));
        }
        try (InputLines lines = file.equals(STANDARD_INPUT)
                ? new InputLines("standard input", terminal.in())
                : InputLines.open(Path.of(file))) {
            Trace trace = Trace.read(lines, nodes, terminal.zone());
            return since == null && until == null ? trace : trace.between(from, to);
        }
    }
}
