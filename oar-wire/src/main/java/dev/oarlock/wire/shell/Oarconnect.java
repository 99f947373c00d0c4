package dev.oarlock.wire.shell;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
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
            "  oarconnect 42 'watch nvidia-smi'    a program in place of the shell"
        })
public final class Oarconnect implements RelayCommand {
    /** OAR's status for a refused {@code oarsub -C}. */
    private static final int EXIT_REFUSED = 20;

    private final JobShells shells;

    @Parameters(index = "0", paramLabel = "ID", description = "The job.")
    private long id;

    @Parameters(index = "1", arity = "0..1", paramLabel = "COMMAND", description = "One line for your shell.")
    private @Nullable String command;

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
        long wanted = id;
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
