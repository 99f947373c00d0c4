package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmIds;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.JobControl;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "scancel",
        description = "Cancel or signal jobs, as Slurm does. A job must match all that is given.",
        footer = {
            "  scancel 42 43_7",
            "  scancel --me -t PENDING",
            "  scancel -s USR1 42        to its steps; the job goes on"
        })
public final class Scancel extends ClusterCommand {
    private static final Signal KILL = Signal.parse("KILL");

    @Parameters(paramLabel = "ID", description = "A job, an array, or tasks as in 7_2 or 7_[1-3].")
    private @Nullable List<String> ids;

    @Option(
            names = {"-u", "--user"},
            paramLabel = "USER",
            description = "This user's jobs.")
    private @Nullable List<String> users;

    @Option(names = "--me", description = "Your own.")
    private boolean mine;

    @Option(
            names = {"-n", "--name", "--jobname"},
            paramLabel = "NAME",
            description = "Those of this name.")
    private @Nullable List<String> names;

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "QUEUE",
            description = "Those in this queue.")
    private @Nullable List<String> queues;

    @Option(
            names = {"-A", "--account"},
            paramLabel = "PROJECT",
            description = "Those of this project.")
    private @Nullable List<String> projects;

    @Option(
            names = {"-w", "--nodelist"},
            paramLabel = "HOSTS",
            description = "Those on one of these nodes.")
    private @Nullable String hosts;

    @Option(
            names = {"-t", "--state"},
            paramLabel = "STATE",
            description = "Those that are PENDING, RUNNING or SUSPENDED.")
    private @Nullable List<String> states;

    @Option(
            names = {"-s", "--signal"},
            paramLabel = "SIGNAL",
            description = "Send this to the steps' tasks, and cancel nothing.")
    private @Nullable String signal;

    @Option(
            names = {"-b", "--batch"},
            description = "Send it to the batch script alone.")
    private boolean script;

    @Option(
            names = {"-f", "--full"},
            description = "Send it to every process of the job.")
    private boolean all;

    @Option(
            names = {"-v", "--verbose"},
            description = "Name each job.")
    private boolean verbose;

    /** Nothing is ever said of a job that has ended. */
    @Option(
            names = {"-Q", "--quiet"},
            hidden = true)
    boolean quiet;

    @Override
    protected CompletableFuture<Integer> executeHere(Session session) {
        if (!mine
                && Stream.of(ids, users, names, queues, projects, hosts, states).allMatch(Objects::isNull)) {
            throw Refusal.malformed("say which jobs: give their ids, or --me for all of yours");
        }
        Caller caller = caller(session);
        Signal sent = signal == null ? KILL : Signal.parse(signal);
        List<JobView> jobs = selected(caller);
        if (!sent.equals(KILL) && jobs.stream().anyMatch(JobView::hasStarted)) {
            // Of an array or a filter, only what runs can be meant.
            jobs = jobs.stream().filter(JobView::hasStarted).toList();
        }
        if (verbose) {
            jobs.forEach(job ->
                    session.notice((sent.equals(KILL) ? "Terminating job " : "Signal " + sent.number() + " to job ")
                            + SlurmIds.of(job)));
        }
        List<Long> numbers = jobs.stream().map(JobView::id).toList();
        JobControl control = service().control();
        return report(
                session,
                sent.equals(KILL)
                        ? control.delete(caller, numbers)
                        : control.signal(
                                caller,
                                numbers,
                                sent,
                                all ? SignalTarget.ALL : script ? SignalTarget.SCRIPT : SignalTarget.TASKS));
    }

    private List<JobView> selected(Caller caller) {
        boolean own = mine || (users == null && ids == null && !caller.administrator());
        Predicate<String> user =
                new UserIds().among(own ? List.of(caller.user()) : users == null ? null : items(users));
        Set<SlurmState> inState = SlurmState.parse(states == null ? List.of("all") : items(states));
        Predicate<String> queue = among(queues);
        Predicate<String> project = among(projects);
        Set<String> nodes = hosts == null ? null : Set.copyOf(HostList.expand(hosts));
        return (ids == null
                        ? service().jobs().unfinished()
                        : SlurmIds.find(service().jobs(), ids))
                .stream()
                        .filter(job -> !job.state().isEnded() && inState.contains(SlurmState.of(job)))
                        .filter(job -> user.test(job.user()) && queue.test(job.queue()) && project.test(job.project()))
                        .filter(job -> names == null || names.contains(JobLine.nameOf(job)))
                        .filter(job -> nodes == null || job.hostNames().stream().anyMatch(nodes::contains))
                        .toList();
    }
}
