package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmIds;
import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.JobQueries;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "squeue",
        description = "List the jobs that wait or run, as Slurm does.",
        footer = {"  squeue --me", "  squeue --start -j 42", "  squeue -O JobID:10,Name,LikelyStart,Why:60"})
public final class Squeue extends ClusterCommand {
    /** How long a job that has ended is still listed, in seconds. */
    static final long MIN_JOB_AGE = 300;

    private static final String USUAL = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
    private static final String LONG = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
    private static final String STARTS = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
    private static final List<Field<JobLine>> FIELDS = List.of(
            new Field<>('i', "JobArrayID", "JOBID", JobLine::id),
            new Field<>('A', "JobID", "JOBID", line -> line.job().id()),
            new Field<>('F', "ArrayJobID", "ARRAY_JOB_ID", line -> line.job().arrayId()),
            new Field<>('K', "ArrayTaskID", "ARRAY_TASK_ID", JobLine::index),
            new Field<>('j', "Name", "NAME", JobLine::name),
            new Field<>('t', "StateCompact", "ST", line -> line.state().code()),
            new Field<>('T', "State", "STATE", JobLine::state),
            new Field<>('M', "TimeUsed", "TIME", line -> SlurmTimes.brief(line.used())),
            new Field<>(
                    'l',
                    "TimeLimit",
                    "TIME_LIMIT",
                    line -> SlurmTimes.brief(line.job().walltime())),
            new Field<>(
                    'L',
                    "TimeLeft",
                    "TIME_LEFT",
                    line -> SlurmTimes.brief(Math.max(0, line.job().walltime() - line.used()))),
            new Field<>('D', "NumNodes", "NODES", JobLine::nodes),
            new Field<>('C', "NumCPUs", "CPUS", JobLine::cores),
            new Field<>(' ', "NumTasks", "TASKS", JobLine::tasks),
            new Field<>('m', "MinMemory", "MIN_MEMORY", JobLine::memory),
            new Field<>('b', "tres-per-node", "TRES_PER_NODE", JobLine::gpusPerNode),
            new Field<>(' ', "tres-alloc", "TRES_ALLOC", JobLine::resources),
            new Field<>('N', "NodeList", "NODELIST", JobLine::hosts),
            new Field<>(
                    'Y',
                    "SchedNodes",
                    "SCHEDNODES",
                    line -> line.job().hasStarted() || line.start() == null
                            ? "(null)"
                            : HostList.fold(line.job().plannedHosts())),
            new Field<>('B', "BatchHost", "EXEC_HOST", line -> line.firstHost("n/a")),
            new Field<>('r', "Reason", "REASON", JobLine::reason),
            new Field<>(
                    'R',
                    "ReasonList",
                    "NODELIST(REASON)",
                    line -> line.job().hasStarted() && line.reason().equals("None")
                            ? line.hosts()
                            : "(" + line.reason() + ")"),
            new Field<>(' ', "Why", "WHY", JobLine::why),
            new Field<>('P', "Partition", "PARTITION", line -> line.job().queue()),
            new Field<>('q', "QOS", "QOS", line -> "normal"),
            new Field<>('u', "UserName", "USER", line -> line.job().user()),
            new Field<>('a', "Account", "ACCOUNT", line -> line.job().project()),
            new Field<>('k', "Comment", "COMMENT", line -> line.comment("(null)")),
            new Field<>('o', "Command", "COMMAND", line -> line.job().program()),
            new Field<>('Z', "WorkDir", "WORK_DIR", line -> line.job().directory()),
            new Field<>(' ', "StdOut", "STDOUT", line -> line.file(line.job().stdout())),
            new Field<>(' ', "StdErr", "STDERR", line -> line.file(line.job().stderr())),
            new Field<>('E', "Dependency", "DEPENDENCY", JobLine::dependencies),
            new Field<>(' ', "RestartCnt", "RESTART_COUNT", line -> line.job().restarts()),
            new Field<>('S', "StartTime", "START_TIME", line -> line.stamp(line.start(), "N/A")),
            new Field<>(
                    ' ',
                    "LikelyStart",
                    "LIKELY_START",
                    line -> line.stamp(
                            line.job().likelyStart().map(LikelyStart::at).orElse(line.start()), "N/A")),
            new Field<>(
                    'V',
                    "SubmitTime",
                    "SUBMIT_TIME",
                    line -> line.stamp(line.job().submitTime(), "N/A")),
            new Field<>('e', "EndTime", "END_TIME", line -> line.stamp(line.end(), "N/A")));

    @Option(
            names = {"-j", "--jobs"},
            paramLabel = "IDS",
            description = "Only these jobs.")
    private @Nullable List<String> ids;

    @Option(
            names = {"-u", "--user", "--users"},
            paramLabel = "USERS",
            description = "Only these users' jobs.")
    private @Nullable List<String> users;

    @Option(names = "--me", description = "Only your own.")
    private boolean mine;

    @Option(
            names = {"-n", "--name"},
            paramLabel = "NAMES",
            description = "Only jobs of these names.")
    private @Nullable List<String> names;

    @Option(
            names = {"-p", "--partition", "--partitions"},
            paramLabel = "QUEUES",
            description = "Only in these queues.")
    private @Nullable List<String> queues;

    @Option(
            names = {"-A", "--account"},
            paramLabel = "PROJECTS",
            description = "Only of these projects.")
    private @Nullable List<String> projects;

    @Option(
            names = {"-w", "--nodelist"},
            paramLabel = "HOSTS",
            description = "Only on one of these nodes.")
    private @Nullable String hosts;

    @Option(
            names = {"-t", "--states"},
            paramLabel = "STATES",
            description = "Only in these states. With all, also those that ended in the last 5 minutes.")
    private @Nullable List<String> states;

    @Option(names = "--start", description = "Only those that wait, with when and where they are expected to start.")
    private boolean starts;

    @Option(
            names = {"-r", "--array"},
            description = "A line for each waiting task of an array.")
    private boolean unfolded;

    @Option(
            names = {"-l", "--long"},
            description = "Also show the time limit.")
    private boolean wide;

    @Option(
            names = {"-o", "--format"},
            paramLabel = "FORMAT",
            description = "Fields by letter, as in \"%.8i %j %T\".")
    private @Nullable String letters;

    @Option(
            names = {"-O", "--Format"},
            paramLabel = "FIELDS",
            description = "Fields by name, as in JobID:10,Name,State.")
    private @Nullable String fields;

    @Option(
            names = {"-S", "--sort"},
            paramLabel = "LETTERS",
            description = "Sort by these fields, as in P,-i.")
    private @Nullable String order;

    @Option(
            names = {"-h", "--noheader"},
            description = "Leave out the header.")
    private boolean bare;

    /** No queue is hidden, and no size rounded, so these ask for nothing. */
    @Option(
            names = {"-a", "--all", "--noconvert"},
            hidden = true)
    boolean @Nullable [] asAlways;

    @Override
    protected CompletableFuture<Integer> executeHere(Session session) {
        LineFormat<JobLine> format = format(session.invocation().environment());
        Set<SlurmState> wanted =
                states != null ? SlurmState.parse(items(states)) : starts ? EnumSet.of(SlurmState.PENDING) : null;
        Predicate<String> user =
                new UserIds().among(mine ? List.of(session.user()) : users == null ? null : items(users));
        Predicate<String> name = among(names);
        Predicate<String> queue = among(queues);
        Predicate<String> project = among(projects);
        Set<String> nodes = hosts == null ? null : Set.copyOf(HostList.expand(hosts));
        List<JobView> jobs = candidates(wanted).stream()
                .filter(job -> wanted == null ? !job.state().isEnded() : wanted.contains(SlurmState.of(job)))
                .filter(job -> user.test(job.user()) && queue.test(job.queue()) && project.test(job.project()))
                .filter(job -> names == null || name.test(JobLine.nameOf(job)))
                .filter(job -> nodes == null || job.hostNames().stream().anyMatch(nodes::contains))
                .toList();
        Stream<JobLine> lines = JobLine.of(
                        jobs, !unfolded, session.invocation().zone(), service().now())
                .stream()
                .sorted(order());
        return format.print(session, !bare, lines);
    }

    private LineFormat<JobLine> format(Map<String, String> environment) {
        boolean typed = letters != null || fields != null || starts || wide;
        String byLetter = typed ? letters : environment.get("SQUEUE_FORMAT");
        String byName = typed ? fields : environment.get("SQUEUE_FORMAT2");
        return byLetter == null && byName != null
                ? LineFormat.ofNames(byName, FIELDS)
                : LineFormat.ofLetters(byLetter != null ? byLetter : starts ? STARTS : wide ? LONG : USUAL, FIELDS);
    }

    private List<JobView> candidates(@Nullable Set<SlurmState> wanted) {
        JobQueries jobs = service().jobs();
        if (ids != null) {
            return SlurmIds.split(ids).size() == 1 ? SlurmIds.require(jobs, ids) : SlurmIds.find(jobs, ids);
        }
        if (wanted == null
                || EnumSet.range(SlurmState.PENDING, SlurmState.COMPLETING).containsAll(wanted)) {
            return jobs.unfinished();
        }
        return unfinishedAndRecent(service());
    }

    @Override
    public Optional<String> insteadOf(String option) {
        return Optional.ofNullable(
                switch (option) {
                    case "-s", "--steps" -> "sacct -j ID lists a job's steps";
                    case "-i", "--iterate" -> "use watch squeue, or oar top";
                    case "--json", "--yaml" -> "use -O, or oarstat -J";
                    default -> null;
                });
    }

    /** By id. */
    static List<JobView> unfinishedAndRecent(SchedulerService service) {
        // In this order, a job that ends meanwhile is read twice and not missed.
        SortedMap<Long, JobView> jobs = new TreeMap<>();
        service.jobs().unfinished().forEach(job -> jobs.put(job.id(), job));
        service.jobs()
                .find(service.jobs().endedWithin(service.now() - MIN_JOB_AGE, Long.MAX_VALUE, "", ""))
                .forEach(job -> jobs.put(job.id(), job));
        return List.copyOf(jobs.values());
    }

    private Comparator<JobLine> order() {
        if (order == null) {
            return starts
                    ? Comparator.comparing(JobLine::start, Comparator.nullsLast(Comparator.naturalOrder()))
                    : Comparator.comparing((JobLine line) -> line.job().queue()).thenComparing(JobLine::state);
        }
        return Stream.of(order.split(",", -1))
                .map(Squeue::byField)
                .reduce(Comparator::thenComparing)
                .orElseThrow();
    }

    private static Comparator<JobLine> byField(String key) {
        if (!key.matches("[+-]?[a-zA-Z]")) {
            throw Refusal.malformed("--sort takes the letters of fields, as in P,-i; not " + Excerpt.of(key));
        }
        char letter = key.charAt(key.length() - 1);
        Field<JobLine> field = Field.lettered(FIELDS, letter == 'i' ? 'A' : letter);
        // Of two numbers or lengths of time, the longer text is the larger.
        Comparator<String> values = "iAFKMlLDC".indexOf(letter) < 0
                ? Comparator.naturalOrder()
                : Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());
        return Comparator.comparing(field::of, key.startsWith("-") ? values.reversed() : values);
    }
}
