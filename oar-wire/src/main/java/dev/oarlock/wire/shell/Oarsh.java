package dev.oarlock.wire.shell;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code oarsh} command, which stands in for ssh between the nodes of a job. */
@Command(
        name = "oarsh",
        modelTransformer = Oarsh.HostEndsOptions.class,
        description = "Run a command on a host of your job, inside the job, as ssh would.",
        footer = {
            "  oarsh node2 nvidia-smi                  from inside a job",
            "  OAR_JOB_ID=42 oarsh -t node2 top        from a login host"
        })
public final class Oarsh implements RelayCommand {
    /** OAR's status for a caller with no job. */
    private static final int EXIT_NO_JOB = 6;

    /** Whatever follows the first word that is no option is taken as it is. */
    public static final class HostEndsOptions implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec spec) {
            spec.parser().stopAtPositional(true);
            return spec;
        }
    }

    private final JobShells shells;

    @Option(names = "-n", description = "Do not read standard input.")
    private boolean noInput;

    @Option(names = "-t", description = "Give the command a terminal, as a shell has.")
    private boolean @Nullable [] terminal;

    @Option(names = "-T", description = "Give a shell no terminal.")
    private boolean noTerminal;

    @Option(names = "-l", paramLabel = "USER", description = "Accepted if it is you.")
    private @Nullable String login;

    @SuppressWarnings("unused") // Launchers pass these to what they take for ssh.
    @Option(
            names = {"-4", "-6", "-A", "-a", "-C", "-K", "-k", "-q", "-v", "-X", "-x", "-Y", "-y"},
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
            description = "With no command, a login shell.")
    private List<String> words = List.of();

    public Oarsh(JobShells shells) {
        this.shells = shells;
    }

    @Override
    public int statusOf(Refusal refusal) {
        return StreamBridge.EXIT_TROUBLE;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {

        long id = ownJob(session);
        List<String> typed = words;
        String host = host(typed.get(0), session.user());
        List<String> command = typed.subList(typed.size() > 1 && typed.get(1).equals("--") ? 2 : 1, typed.size());
        String line = command.isEmpty() ? null : String.join(" ", command);
        StreamBridge.InputMode input = noInput
                ? StreamBridge.InputMode.NONE
                : !noTerminal && (terminal != null || line == null)
                        ? StreamBridge.InputMode.TERMINAL
                        : StreamBridge.InputMode.PIPE;
        String here = session.invocation().environment().getOrDefault("OAR_NODE_NAME", host);
        StreamBridge bridge = new StreamBridge(session, shells);
        return CompletableFuture.supplyAsync(
                () -> {
                    JobLocation job = shells.find(session.user(), id);
                    String node = JobShells.node(job.hosts(), host.equals("localhost") ? here : host, "job " + id);
                    return bridge.run(job, node, line, RemoteCommand.Purpose.ERRAND, input);
                },
                Background::run);
    }

    private String host(String destination, String user) {
        int at = destination.lastIndexOf('@');
        String asked = at >= 0 ? destination.substring(0, at) : login;
        if (asked != null && !asked.equals(user)) {
            throw Refusal.forbidden("a command runs as you, not as " + Excerpt.of(asked));
        }
        return destination.substring(at + 1);
    }

    static long ownJob(Session session) {
        String id = session.invocation().environment().getOrDefault("OAR_JOB_ID", "");
        if (!id.matches("\\d{1,18}")) {
            throw new Failure(
                    EXIT_NO_JOB,
                    "this is not inside a job; from outside, use: OAR_JOB_ID=ID "
                            + session.invocation().name() + " ...");
        }
        return Long.parseLong(id);
    }
}
