package dev.oarlock.sim.command;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.trace.InputLines;
import dev.oarlock.sim.trace.NodeList;
import dev.oarlock.sim.trace.Omissions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe the simulated cluster. They are those of {@code oar up}. */
public final class ClusterOptions {
    @Option(
            names = "--cluster",
            paramLabel = "FILE",
            description = "The nodes: a cluster file, an Alibaba node list, sinfo's output, a history, or 'live'.")
    private @Nullable String file;

    @Option(names = "--nodes", paramLabel = "N", description = "Instead of a file: so many nodes, all alike.")
    private @Nullable Integer nodes;

    @Option(names = "--cores", paramLabel = "C", description = "The cores of each of those nodes.")
    private @Nullable Integer cores;

    @Option(names = "--gpus", paramLabel = "G", description = "The GPUs of each of those nodes.")
    private @Nullable Integer gpus;

    /** Empty if no option names a cluster. */
    public Optional<NodeList> read() throws IOException, InterruptedException {
        boolean uniform = nodes != null || cores != null || gpus != null;
        if (file != null) {
            if (uniform) {
                throw Refusal.malformed("--cluster and --nodes both describe the cluster; keep one");
            }
            if (file.equals(LiveCluster.NAME)) {
                return Optional.of(LiveCluster.read(List.of("--no-jobs"), NodeList::of));
            }
            try (InputLines lines = InputLines.open(Path.of(file))) {
                return Optional.of(NodeList.of(lines));
            }
        }
        if (!uniform) {
            return Optional.empty();
        }
        if (nodes == null || cores == null) {
            throw Refusal.malformed("give both --nodes and --cores, as in --nodes 8 --cores 64 --gpus 4");
        }
        return Optional.of(new NodeList(
                Setup.of(ClusterFile.uniform(nodes, cores, Objects.requireNonNullElse(gpus, 0))), Omissions.NONE));
    }

    /** The file, if there is one, and otherwise empty. */
    public String name() {
        return Objects.requireNonNullElse(file, "");
    }
}
