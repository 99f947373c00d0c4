package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.output.Listing;
import dev.oarlock.cli.slurm.SlurmIds;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.JobControl;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.QueueView;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "scontrol",
        description = "Show, hold, release, requeue or change jobs, as Slurm does. It administers nothing.",
        footer = {
            "  scontrol show job 42           with why it waits; also partition, node and config",
            "  scontrol show hostnames        those of this job, or of a list; hostlist folds one",
            "  scontrol hold 42               also release and requeue",
            "  scontrol update JobId=42 TimeLimit=+60      also Partition, StartTime,",
            "                                 Dependency, ArrayTaskThrottle, JobName and Comment"
        })
public final class Scontrol extends ClusterCommand {
    private static final List<String> THINGS = List.of(
            "jobs",
            "jobid",
            "partitions",
            "partitionname",
            "nodes",
            "nodename",
            "config",
            "hostnames",
            "hostlist",
            "hostlistsorted");

    @Parameters(
            paramLabel = "ACTION WORD...",
            hideParamSyntax = true,
            description = "show, hold, release, requeue or update.")
    private @Nullable List<String> words;

    @Option(
            names = {"-o", "--oneliner"},
            description = "Show each thing on one line.")
    private boolean oneLine;

    /** Nothing is hidden, and there is no more to tell, so these ask for nothing. */
    @Option(
            names = {"-a", "--all", "-d", "--details"},
            hidden = true)
    boolean @Nullable [] asAlways;

    @Override
    protected CompletableFuture<Integer> executeHere(Session session) {
        String action = words == null ? "" : words.get(0).toLowerCase(Locale.ROOT);
        List<String> rest = words == null ? List.of() : words.subList(1, words.size());
        Caller caller = caller(session);
        JobControl control = service().control();
        return switch (action) {
            case "show" -> show(session, rest);
            case "hold", "uhold" ->
                report(
                        session,
                        control.hold(
                                caller,
                                select(caller, rest, job -> job.state() == JobState.HOLD, JobState.WAITING),
                                false));
            case "release" ->
                report(
                        session,
                        control.resume(
                                caller,
                                select(
                                        caller,
                                        rest,
                                        job -> job.state() == JobState.WAITING
                                                || job.state().holdsResources(),
                                        JobState.HOLD)));
            case "requeue" ->
                report(
                        session,
                        control.requeue(
                                caller, select(caller, rest, job -> SlurmState.of(job) == SlurmState.PENDING, null)));
            case "update" ->
                JobUpdate.parse(rest).apply(service(), caller, notices(session)).thenApply(done -> 0);
            case "requeuehold" ->
                throw Refusal.impossible("there is no requeuehold; use scontrol requeue, and then scontrol hold");
            case "suspend", "resume" ->
                throw Refusal.impossible("an administrator does that with oarhold -r and oarresume -r");
            default ->
                throw Refusal.malformed("give show, hold, release, requeue or update"
                        + (action.isEmpty() ? "" : ", and not " + Excerpt.of(action))
                        + "; administrators use OAR's commands");
        };
    }

    /** It leaves out the jobs that are as asked already. If some are in the state that the action is for, it leaves out all others. */
    private List<Long> select(Caller caller, List<String> typed, Predicate<JobView> already, @Nullable JobState meant) {
        List<JobView> jobs = SlurmIds.require(
                service().jobs(),
                typed.stream()
                        .map(word -> word.replaceFirst("(?i)^job(id)?=", ""))
                        .toList());
        boolean some = jobs.stream().anyMatch(job -> job.state() == meant);
        // The service has the words for someone else's job.
        return jobs.stream()
                .filter(job -> some
                        ? job.state() == meant
                        : !already.test(job)
                                || !(caller.administrator() || caller.user().equals(job.user())))
                .map(JobView::id)
                .toList();
    }

    private CompletableFuture<Integer> show(Session session, List<String> typed) {
        List<String> rest = typed.isEmpty()
                ? List.of("")
                : Stream.concat(
                                Stream.of(typed.get(0).split("=", 2)),
                                typed.stream().skip(1))
                        .toList();
        String start = rest.get(0).toLowerCase(Locale.ROOT);
        List<String> names = rest.subList(1, rest.size());
        Descriptions describe = new Descriptions(service(), session.invocation().zone(), new UserIds());
        ClusterView cluster = service().cluster();
        return switch (THINGS.stream()
                .filter(thing -> !start.isEmpty() && thing.startsWith(start))
                .findFirst()
                .orElse("")) {
            case "jobs", "jobid" -> {
                List<JobView> jobs = names.isEmpty()
                        ? Squeue.unfinishedAndRecent(service())
                        : SlurmIds.require(service().jobs(), names);
                List<JobLine> lines = JobLine.of(
                        jobs, true, session.invocation().zone(), service().now());
                yield print(session, lines.stream().map(line -> describe.job(line, lines.size() == 1)));
            }
            case "partitions", "partitionname" ->
                print(session, queues(cluster, names).stream().map(describe::queue));
            case "nodes", "nodename" ->
                print(
                        session,
                        (names.isEmpty()
                                        ? cluster.nodes()
                                        : hosts(session, names).stream()
                                                .map(cluster::requireNode)
                                                .toList())
                                .stream().map(SlurmNode::new).map(Descriptions::node));
            case "config" -> Listing.print(session, describe.configuration());
            case "hostnames" ->
                Listing.print(session, hosts(session, names).stream().map(host -> host + "\n"));
            case "hostlist" -> Listing.print(session, Stream.of(HostList.fold(hosts(session, names)) + "\n"));
            case "hostlistsorted" ->
                Listing.print(
                        session,
                        Stream.of(HostList.fold(hosts(session, names).stream()
                                        .sorted(HostList.ORDER)
                                        .toList()) + "\n"));
            default -> throw Refusal.malformed("show takes job, partition, node, config, hostnames or hostlist");
        };
    }

    private static List<QueueView> queues(ClusterView cluster, List<String> names) {
        List<QueueView> queues = Sinfo.queuesOf(cluster).stream()
                .filter(queue -> names.isEmpty() || names.contains(queue.name()))
                .toList();
        if (queues.isEmpty()) {
            throw Refusal.notFound(
                    "there is no partition " + Excerpt.of(String.join(" ", names)) + "; sinfo lists them");
        }
        return queues;
    }

    private static List<String> hosts(Session session, List<String> typed) {
        Map<String, String> environment = session.invocation().environment();
        String list = typed.isEmpty()
                ? environment.getOrDefault("SLURM_JOB_NODELIST", environment.get("SLURM_NODELIST"))
                : String.join(",", typed);
        if (list == null) {
            throw Refusal.malformed("this is not inside a job, so give a list of hosts");
        }
        return HostList.expand(list);
    }

    private CompletableFuture<Integer> print(Session session, Stream<List<String>> things) {
        String between = oneLine ? " " : "\n   ";
        String end = oneLine ? "\n" : "\n\n";
        return Listing.print(
                session,
                things.map(lines -> lines.stream().map(Printable::line).collect(Collectors.joining(between, "", end))));
    }
}
