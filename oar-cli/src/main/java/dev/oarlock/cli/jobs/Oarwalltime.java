package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.JobIds;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Futures;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "oarwalltime",
        description = "Show or change a running job's walltime. For a waiting job, use oaralter.",
        footer = {
            "  oarwalltime 42          the walltime, and how much more it could have",
            "  oarwalltime 42 +1:30    an hour and a half more",
            "  oarwalltime 42 -20m     twenty minutes less",
            "  oarwalltime 42 6h       six hours in all"
        })
public final class Oarwalltime extends ServerCommand {

    @Parameters(index = "0", paramLabel = "ID", description = "The job.")
    private String id = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "[+|-]TIME", description = "The new walltime, or a change.")
    private @Nullable String change;

    /** OAR leaves a change pending unless told otherwise. Here it is granted whole or refused, at once. */
    @Option(
            names = {"--force", "--delay-next-jobs", "--whole"},
            hidden = true)
    boolean ignored;

    /** A decrease, such as -1:30, looks like an option. */
    @Spec
    void configure(CommandSpec spec) {
        spec.parser().unmatchedOptionsArePositionalParams(true).posixClusteredShortOptionsAllowed(false);
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        JobView job = service().jobs().require(JobIds.parse(service().jobs(), id));
        return change == null ? show(session, job) : change(session, job, change);
    }

    @Override
    public int statusOf(Refusal refusal) {
        return refusal.kind() == Refusal.Kind.NOT_FOUND ? 2 : 4;
    }

    private CompletableFuture<Integer> show(Session session, JobView job) {
        String head = "Walltime change status for job " + job.id() + " (job is ";
        if (job.state() != JobState.RUNNING) {
            session.print(head + "not running):\n" + line("Current walltime", Walltime.text(job.walltime())));
            return RelayCommand.exit(0);
        }
        return service()
                .walltimes()
                .status(job.id())
                .thenApplyAsync(
                        status -> {
                            OptionalLong more = status.possibleIncrease();
                            session.print(head + "running):\n"
                                    + line("Current walltime", Walltime.text(status.walltime()))
                                    + line(
                                            "Possible increase",
                                            more.isPresent() ? Walltime.text(more.getAsLong()) : "UNLIMITED")
                                    + line(
                                            "Already granted",
                                            (status.granted() < 0 ? "-" : "")
                                                    + Walltime.text(Math.abs(status.granted())))
                                    + line("Pending/unsatisfied", Walltime.text(0)));
                            return 0;
                        },
                        session.workers());
    }

    private CompletableFuture<Integer> change(Session session, JobView job, String typed) {
        if (typed.startsWith("--")) {
            throw Refusal.malformed("unknown option " + Excerpt.of(typed) + "; \"oarwalltime --help\" has examples");
        }
        int sign = typed.startsWith("+") ? 1 : typed.startsWith("-") ? -1 : 0;
        long seconds = sign == 0 ? Walltime.parse(typed) : Walltime.parseLength(typed.substring(1));
        if (sign != 0 && session.invocation().retry()) {
            throw Refusal.malformed(
                    "the server went away, and may have made the change; see \"oarwalltime " + job.id() + "\"");
        }
        return service()
                .walltimes()
                .change(caller(session), job.id(), now -> sign == 0 ? seconds : now + sign * seconds)
                .handleAsync(
                        (status, failure) -> {
                            if (failure == null) {
                                session.println("Accepted: the walltime of job " + job.id() + " is now "
                                        + Walltime.text(status.walltime()) + ".");
                                return 0;
                            }
                            if (!(Futures.cause(failure) instanceof Refusal refusal)
                                    || refusal.kind() == Refusal.Kind.UNAVAILABLE) {
                                throw new CompletionException(Futures.cause(failure));
                            }
                            boolean unavailable = refusal.kind() == Refusal.Kind.CONFLICT;
                            session.println(
                                    (unavailable ? "Not available: " : "Forbidden: ") + refusal.getMessage() + ".");
                            return unavailable ? 5 : 3;
                        },
                        session.workers());
    }

    private static String line(String label, String value) {
        return String.format(Locale.ROOT, "  %-21s%10s\n", label + ":", value);
    }
}
