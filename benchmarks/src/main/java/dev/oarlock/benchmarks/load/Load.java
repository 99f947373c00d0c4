package dev.oarlock.benchmarks.load;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "benchmarks/load",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Fill a real server with agents that only pretend to run jobs, and time it.",
        footer = {
            "Examples:",
            "  benchmarks/load",
            "  benchmarks/load --nodes 1000 --agents 100 --waiting 10000    a tenth of the size",
            "  benchmarks/load --rounds 30 sustain                          a soak test"
        })
public final class Load implements Callable<Integer> {
    enum Step {
        LATENCY,
        FLOOD,
        SUSTAIN,
        RESTART
    }

    @Option(names = "--nodes", description = "Nodes of " + Fleet.CORES + " cores and " + Fleet.GPUS + " GPUs.")
    private int nodes = 10_000;

    @Option(names = "--agents", description = "TLS connections, among which the nodes are shared out.")
    private int agents = 1000;

    @Option(names = "--waiting", description = "The depth of the queue.")
    private int waiting = 100_000;

    @Option(names = "--seconds", description = "The length of a round of SUSTAIN.")
    private int seconds = 30;

    @Option(names = "--rounds", description = "How many rounds SUSTAIN runs.")
    private int rounds = 2;

    @Option(names = "--db", description = "The JDBC URL of an empty MariaDB database, in the place of H2.")
    private String database = "";

    @Option(names = "--java", description = "Options for the server's JVM.")
    private String javaOptions = "-Xmx2g";

    @Parameters(paramLabel = "STEP", description = "What follows the filling of the cluster.")
    private List<Step> chosen = List.of(Step.values());

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Load())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    /** After a failure the server's directory stays, for its log. */
    @Override
    public Integer call() throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory(
                "oarlock-load", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x")));
        try (Fleet fleet = new Fleet();
                ServerProcess server = new ServerProcess(directory, database, javaOptions)) {
            server.awaitAnswer();
            Steps.say("idle", "%s", server.footprint());
            Steps steps = new Steps(server, fleet, nodes, waiting);
            steps.join(agents);
            steps.fill();
            for (Step step : chosen) {
                switch (step) {
                    case LATENCY -> steps.latency("latency");
                    case FLOOD -> steps.flood();
                    case RESTART -> steps.restart();
                    case SUSTAIN -> {
                        for (int round = 0; round < rounds; round++) {
                            steps.sustain(seconds);
                        }
                    }
                }
            }
        }
        return new ProcessBuilder("rm", "-rf", directory.toString()).start().waitFor();
    }
}
