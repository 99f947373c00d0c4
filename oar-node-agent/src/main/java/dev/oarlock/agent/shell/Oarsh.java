package dev.oarlock.agent.shell;

import dev.oarlock.agent.run.Guest;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.Connection;
import dev.oarlock.wire.link.Whereabouts;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "oarsh",
        modelTransformer = Oarsh.HostEndsOptions.class,
        description = "Run a command on a host of your job, inside the job, as ssh would.",
        footer = {
            "  oarsh node2 nvidia-smi                  from inside a job",
            "  OAR_JOB_ID=42 oarsh node2 top -bn1      from a login host"
        })
public final class Oarsh implements RelayCommand {
    /** OAR's status for a caller with no job. */
    private static final int EXIT_NO_JOB = 6;
    /** What ssh exits with when the trouble is its own. */
    private static final int EXIT_TROUBLE = 255;

    static final class HostEndsOptions implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec spec) {
            spec.parser().stopAtPositional(true);
            return spec;
        }
    }

    private final Supplier<Entrances> entrances;

    @Option(names = "-n", description = "Do not read standard input.")
    private boolean noInput;

    @Option(names = "-l", paramLabel = "USER", description = "Accepted if it is you.")
    private @Nullable String login;

    @SuppressWarnings("unused") // Launchers pass these to what they take for ssh.
    @Option(
            names = {"-4", "-6", "-A", "-a", "-C", "-K", "-k", "-q", "-T", "-t", "-v", "-X", "-x", "-Y", "-y"},
            hidden = true)
    private boolean @Nullable [] ignoredFlags;

    @SuppressWarnings("unused")
    @Option(
            names = {"-o", "-c", "-e", "-F", "-i", "-m", "-p"},
            hidden = true)
    private @Nullable List<String> ignoredOptions;

    @Parameters(
            arity = "1..*",
            paramLabel = "HOST [COMMAND]",
            hideParamSyntax = true,
            description = "With no command, a shell reads standard input.")
    private List<String> words = List.of();

    public Oarsh(Supplier<Entrances> entrances) {
        this.entrances = entrances;
    }

    @Override
    public int statusOf(Refusal refusal) {
        return EXIT_TROUBLE;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (session.invocation().retry()) {
            throw new Failure(EXIT_TROUBLE, "the agent restarted, so the command may or may not have run");
        }
        String id = session.invocation().environment().getOrDefault("OAR_JOB_ID", "");
        if (!id.matches("\\d{1,18}")) {
            throw new Failure(
                    EXIT_NO_JOB, "this is not inside a job; from outside, use: OAR_JOB_ID=ID oarsh HOST COMMAND");
        }
        // As typed: the parser completes what looks like an option of ours.
        List<String> arguments = session.invocation().arguments();
        List<String> typed = arguments.subList(arguments.size() - words.size(), arguments.size());
        String host = host(typed.get(0), session.user());
        List<String> command = typed.subList(typed.size() > 1 && typed.get(1).equals("--") ? 2 : 1, typed.size());
        Guest.Request request = new Guest.Request(command.isEmpty() ? null : String.join(" ", command), null, Map.of());
        boolean withInput = !noInput;
        session.releaseOptions();
        return CompletableFuture.supplyAsync(
                () -> visit(session, Long.parseLong(id), host, request, withInput), Background::run);
    }

    private String host(String destination, String user) {
        int at = destination.lastIndexOf('@');
        String asked = at >= 0 ? destination.substring(0, at) : login;
        if (asked != null && !asked.equals(user)) {
            throw new Refusal(Refusal.Kind.FORBIDDEN, "a command runs as you, not as " + Excerpt.of(asked));
        }
        return destination.substring(at + 1);
    }

    private int visit(Session session, long id, String host, Guest.Request request, boolean withInput) {
        Whereabouts job = entrances.get().find(session.user(), id);
        String here = session.invocation().environment().getOrDefault("OAR_NODE_NAME", host);
        String node = Entrances.node(job, host.equals("localhost") ? here : host);
        try (RemoteCommand command = entrances.get().start(job, node, request)) {
            CompletableFuture<Void> left = new CompletableFuture<>();
            session.onClose(() -> {
                left.complete(null);
                command.close();
            });
            if (withInput) {
                feed(session, command);
            } else {
                command.input(new byte[0]);
            }
            return command.follow((stderr, bytes) -> {
                if (stderr) {
                    session.writeError(bytes);
                } else {
                    session.write(bytes);
                }
                CompletableFuture.anyOf(session.drained(), left).join();
                if (left.isDone()) {
                    throw new EOFException();
                }
            });
        } catch (IOException e) {
            throw new Failure(EXIT_TROUBLE, node + ": " + Connection.describe(e));
        }
    }

    /** Asks for the next piece only when the command has taken the last. */
    private static void feed(Session session, RemoteCommand command) {
        var unused = session.readInput()
                .thenAcceptAsync(
                        bytes -> {
                            if (command.input(bytes)) {
                                feed(session, command);
                            }
                        },
                        Background::run);
    }
}
