package dev.oarlock.cli.personal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.text.Refusal;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "up",
        description =
                "Start a personal cluster in the background. Run again, it starts only what is missing, as it was.",
        footer = {
            "  oar up                                   this machine, with its real cores and GPUs",
            "  oar up --nodes 4 --cores 8 --gpus 2      virtual nodes, which run real processes",
            "  oar up --dir /tmp/trial --cluster etc/clusters/demo.csv --port 0"
        })
public final class Up implements Callable<Integer> {
    private static final int LONGEST_CLUSTER_FILE = 16 << 20;
    private static final int USUAL_CORES = 8;

    @Mixin
    private final ClusterDirectory directory = new ClusterDirectory();

    @Option(names = "--db", paramLabel = "JDBC_URL", description = "A MariaDB database, in place of embedded H2.")
    private @Nullable String database;

    @Option(names = "--port", paramLabel = "P", description = "The port on loopback, or 0 for any free one.")
    private @Nullable Integer port;

    @Option(names = "--nodes", paramLabel = "N", description = "Virtual nodes, named node1 to nodeN.")
    private @Nullable Integer nodes;

    @Option(names = "--cores", paramLabel = "C", description = "The cores of each (default: " + USUAL_CORES + ").")
    private @Nullable Integer cores;

    @Option(names = "--gpus", paramLabel = "G", description = "The GPUs of each (default: 0).")
    private @Nullable Integer gpus;

    @Option(
            names = "--cluster",
            paramLabel = "FILE",
            description =
                    "Virtual nodes from a CSV file: name,cpus,cores,memory_mb,gpus,gpu_model and site properties.")
    private @Nullable Path clusterFile;

    @Option(names = "--real", description = "This machine's real hardware, in place of earlier virtual nodes.")
    private boolean real;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Optional<String> typedNodes = typedNodes();
        if (port != null && (port < 0 || port > 65_535)) {
            throw Refusal.malformed("--port must be from 0 to 65535, not " + port);
        }
        try (PersonalCluster cluster = new PersonalCluster(directory.path())) {
            SavedOptions before = cluster.setup();
            start(
                    cluster,
                    directory.path(),
                    new SavedOptions(
                            database != null ? database : before.database(),
                            port != null ? port.toString() : before.port(),
                            typedNodes.orElse(before.nodes())));
            if (cluster.setup().isVirtual()) {
                String place = directory.isTyped()
                        ? " --dir " + ShellWord.of(directory.path().toString())
                        : "";
                System.out.println("The nodes are virtual. For this machine's real hardware: oar down" + place
                        + " && oar up" + place + " --real");
            }
        }
        return 0;
    }

    static void start(PersonalCluster cluster, Path directory, SavedOptions setup)
            throws IOException, InterruptedException {
        String summary = cluster.up(setup);
        System.out.println(
                "Oarlock is " + (cluster.startedAny() ? "" : "already ") + "up in " + directory + ": " + summary + ".");
        if (!directory.equals(ClusterDirectory.byDefault())) {
            System.out.println("To send commands there: export OAR_DIR=" + ShellWord.of(directory.toString()));
        }
    }

    /** The text of a cluster file, checked before anything starts, or "" for the real hardware. */
    private Optional<String> typedNodes() throws IOException {
        boolean uniform = nodes != null || cores != null || gpus != null;
        if (Stream.of(uniform, clusterFile != null, real).filter(given -> given).count() > 1) {
            throw Refusal.malformed("choose one of --nodes (with --cores and --gpus), --cluster and --real");
        }
        if (clusterFile != null) {
            String text = read(clusterFile);
            ClusterFile.parse(clusterFile.toString(), text);
            return Optional.of(text);
        }
        if (uniform) {
            return Optional.of(ClusterFile.uniform(
                            Objects.requireNonNullElse(nodes, 1),
                            Objects.requireNonNullElse(cores, USUAL_CORES),
                            Objects.requireNonNullElse(gpus, 0))
                    .stream()
                    .map(node -> node.name() + "," + node.cores() + "," + node.memoryMb() + ","
                            + node.gpus().size() + "\n")
                    .collect(Collectors.joining("", "name,cores,memory_mb,gpus\n", "")));
        }
        return real ? Optional.of("") : Optional.empty();
    }

    private static String read(Path file) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) {
            byte[] contents = in.readNBytes(LONGEST_CLUSTER_FILE + 1);
            if (contents.length > LONGEST_CLUSTER_FILE) {
                throw Refusal.pastLimit(file + " is longer than the limit of 16 MiB for a cluster file");
            }
            return new String(contents, UTF_8);
        }
    }
}
