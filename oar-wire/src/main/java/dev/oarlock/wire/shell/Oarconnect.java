package dev.oarlock.wire.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The {@code oarconnect} command. {@code oarsub -I} and {@code -C} hand over to it, so that an open terminal does not
 * depend on the server.
 */
@Command(
        name = "oarconnect",
        description = "Open a shell in a running job of yours. Leaving it does not end the job.",
        footer = {
            "  oarconnect 42                       the same as oarsub -C 42",
            "  oarconnect 42 'watch nvidia-smi'    a program in place of the shell",
            "  oarconnect --port 8888 42           reach its notebook on this host's port 8888",
            "  ssh -o 'ProxyCommand oarconnect --ssh %h' job-42"
        })
public final class Oarconnect implements RelayCommand {
    /** OAR's status for a refused {@code oarsub -C}. */
    private static final int EXIT_REFUSED = 20;

    private final JobShells shells;

    @Parameters(
            index = "0",
            paramLabel = "ID",
            description = "The job. Anything up to a hyphen is left out, as in job-42.")
    private String id = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "COMMAND", description = "One line for your shell.")
    private @Nullable String command;

    @Option(
            names = "--port",
            paramLabel = "[LOCAL:]PORT",
            description = "Forward a port of this host's loopback to the job's first node, for you only, until Ctrl-C.")
    private @Nullable String port;

    @Option(names = "--ssh", description = "Be ssh's ProxyCommand, for an editor: run an ssh server inside the job.")
    private boolean ssh;

    @Option(names = "--main", hidden = true)
    private boolean main;

    public Oarconnect(JobShells shells) {
        this.shells = shells;
    }

    /**
     * The words that run it.
     *
     * @param command empty for a shell
     * @param main whether the job, which is interactive, is to end with the command
     */
    public static List<String> words(long job, String command, boolean main) {
        return Stream.of("oarconnect", main ? "--main" : "", "--", Long.toString(job), command)
                .filter(word -> !word.isEmpty())
                .toList();
    }

    @Override
    public int statusOf(Refusal refusal) {
        return EXIT_REFUSED;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (!id.matches("(.*-)?\\d{1,18}")) {
            throw Refusal.malformed(Excerpt.of(id) + " is not a job id; give a number that oarsub or oarstat printed");
        }
        long wanted = Long.parseLong(id.substring(id.lastIndexOf('-') + 1));
        if (Stream.of(port != null, ssh, command != null).filter(given -> given).count() > 1) {
            throw Refusal.malformed("give only one of --port, --ssh and a command");
        }
        if (port != null) {
            PortForwarder.Ports ports = PortForwarder.Ports.parse(port);
            PortForwarder forwarder = new PortForwarder(session, shells);
            return CompletableFuture.supplyAsync(() -> forwarder.run(wanted, ports), Background::run);
        }
        return ssh ? serveSsh(session, wanted) : visit(session, wanted);
    }

    private CompletableFuture<Integer> serveSsh(Session session, long wanted) {
        StreamBridge bridge = new StreamBridge(session, shells);
        return CompletableFuture.supplyAsync(
                () -> {
                    JobLocation job = shells.find(session.user(), wanted);
                    return bridge.run(
                            job,
                            job.hosts().get(0),
                            RemoteCommand.CommandRequest.of(
                                    new RemoteCommand.Task(List.of("/bin/bash", "-c", sshdScript()), "/", null),
                                    Map.of()),
                            StreamBridge.InputMode.PIPE);
                },
                Background::run);
    }

    private static String sshdScript() {
        try (InputStream script = Oarconnect.class.getResourceAsStream("sshd.sh")) {
            return new String(Objects.requireNonNull(script).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private CompletableFuture<Integer> visit(Session session, long wanted) {
        String line = command;
        RemoteCommand.Purpose purpose = main ? RemoteCommand.Purpose.MAIN : RemoteCommand.Purpose.VISIT;
        StreamBridge bridge = new StreamBridge(session, shells);
        return CompletableFuture.supplyAsync(
                () -> {
                    JobLocation job = shells.find(session.user(), wanted);
                    String node = job.hosts().get(0);
                    session.printError("Connect to OAR job " + wanted + " via the node " + node + "\n");
                    int status = bridge.run(job, node, line, purpose, StreamBridge.InputMode.TERMINAL);
                    session.printError("Disconnected from OAR job " + wanted + ".\n");
                    return status;
                },
                Background::run);
    }
}
