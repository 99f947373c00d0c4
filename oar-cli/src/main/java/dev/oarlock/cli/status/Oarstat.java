package dev.oarlock.cli.status;

import dev.oarlock.cli.accounting.UsageSummary;
import dev.oarlock.cli.backend.JobIds;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Export;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "oarstat",
        description = "List the unfinished jobs, or describe any job.",
        footer = {
            "  oarstat -u                                 your jobs",
            "  oarstat -u --since yesterday               and how those that have ended fared",
            "  oarstat --array 42 --failed                what failed of a sweep",
            "  oarstat --why 42                            why job 42 waits, and what would help",
            "  oarstat --follow 42                        its output, as it is written",
            "  oarstat -fj 42                              all about it, also after it has ended",
            "  oarstat -J --sql \"project='demo'\"          finished jobs too, as JSON",
            "  oarstat -g '2031-03-07 08:00,18:00'        what ran, runs and is planned"
        })
public final class Oarstat extends ServerCommand {
    private static final int MOST_ENDED = 20_000;
    private static final String OWN_JOB = "OAR_JOB_ID";

    @Option(
            names = {"-j", "--job"},
            arity = "0..1",
            paramLabel = "ID",
            fallbackValue = OWN_JOB,
            description = "This job, in any state (default: $OAR_JOB_ID). Repeatable.")
    private @Nullable List<String> ids;

    @Option(
            names = {"-u", "--user"},
            arity = "0..1",
            paramLabel = "NAME",
            description = "Only this user's jobs (default: yours).")
    private @Nullable String user;

    @Option(
            names = "--array",
            arity = "0..1",
            paramLabel = "ID",
            description = "Show array ids and indexes; with an id, all of that array.")
    private @Nullable String array;

    @Option(names = "--sql", paramLabel = "CONDITION", description = "The jobs that satisfy this, finished ones too.")
    private @Nullable String condition;

    @Option(
            names = "--failed",
            description = "Only jobs that ended in any way but with status 0, and were not tried again.")
    private boolean failed;

    @Option(
            names = "--since",
            paramLabel = "DATE",
            description =
                    "Unfinished jobs and those that ended since a date, yesterday or 7d, with their hosts, outcome and GPU efficiency.")
    private @Nullable String since;

    @Option(names = "--why", paramLabel = "ID", description = "Say why this job waits, and what would start it sooner.")
    private @Nullable String why;

    @Option(
            names = "--follow",
            paramLabel = "ID",
            description = "Show this job's output until it ends, and exit with its status.")
    private @Nullable String follow;

    @Option(
            names = {"-f", "--full"},
            description = "Every detail.")
    private boolean full;

    @Option(
            names = {"-s", "--state"},
            description = "Only the state.")
    private boolean state;

    @Option(
            names = {"-e", "--events"},
            description = "What has happened to the job.")
    private boolean events;

    @Option(
            names = {"-p", "--properties"},
            description = "The job's resources, as oarprint reads them.")
    private boolean properties;

    @Option(
            names = {"-c", "--compact"},
            description = "One line for each array, as COUNT@ID, which sums its jobs up.")
    private boolean compact;

    @Option(
            names = {"-g", "--gantt"},
            paramLabel = "FROM,TO",
            description = "The jobs that ran, run or are planned between two dates.")
    private @Nullable String gantt;

    @Option(
            names = "--accounting",
            paramLabel = "FROM,TO",
            description = "What each user asked for and used between two dates.")
    private @Nullable String accounting;

    @Option(names = "--format", paramLabel = "1|2", description = "The table's layout (default: 2).")
    private int format = 2;

    @Mixin
    private final Export export = new Export();

    /** OAR ignores them, and Nextflow sends its queue as one. */
    @Parameters(hidden = true)
    private @Nullable List<String> strays;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (format != 1 && format != 2) {
            throw Refusal.malformed("--format is 1 or 2, not " + format);
        }
        if (strays != null) {
            strays.stream()
                    .filter(word -> word.matches("\\d+"))
                    .forEach(id -> session.notice(id + " is ignored; for that job, write -j " + id));
        }
        if (accounting != null) {
            if (condition != null) {
                throw Refusal.malformed(
                        "--accounting takes no --sql; for other totals, use oarsql on the view accounting");
            }
            return new UsageSummary(
                            accounting, service().accounting().zone(), service().now())
                    .print(service(), session, owner(session), export);
        }
        if (follow != null) {
            long id = JobIds.parse(service().jobs(), follow);
            session.remember("following");
            return new OutputFollower(service(), session).follow(id);
        }
        JobListing listing =
                new JobListing(service(), session, export, session.invocation().zone());
        if (why != null) {
            return listing.why(JobIds.parse(service().jobs(), why));
        }
        if (gantt != null) {
            return new GanttListing(service(), session, gantt).print(owned(session), export);
        }
        if ((state || events || properties) && listsTheQueue() && !failed && since == null) {
            throw Refusal.malformed("-s, -e and -p describe chosen jobs; name them with -j ID, --array ID or --sql");
        }
        long from = since == null
                ? 0
                : Dates.parsePast(since, session.invocation().zone(), service().now());
        List<JobView> jobs = selected(session, from)
                .filter(owned(session))
                .filter(job -> (!failed || job.hasFailed()) && Objects.requireNonNullElse(job.stopTime(), from) >= from)
                .toList();
        if (state) {
            return listing.states(jobs);
        }
        if (events) {
            return listing.events(jobs);
        }
        if (properties) {
            return listing.properties(jobs);
        }
        if (full) {
            return listing.full(jobs);
        }
        if (since != null && !compact && !export.isWanted()) {
            return PastJobsTable.print(session, jobs, service().now());
        }
        return listing.brief(
                jobs,
                new OarstatTable(
                        format,
                        array != null,
                        session.invocation().zone(),
                        service().now()),
                compact);
    }

    private boolean listsTheQueue() {
        return ids == null && condition == null && (array == null || array.isEmpty());
    }

    private Stream<JobView> selected(Session session, long from) {
        SchedulerService service = service();
        if (listsTheQueue() && !failed && since == null) {
            return service.jobs().unfinished().stream();
        }
        SortedMap<Long, JobView> jobs = new TreeMap<>();
        Consumer<JobView> add = job -> jobs.put(job.id(), job);
        if (listsTheQueue()) {
            service.jobs().unfinished().forEach(add);
            List<JobView> ended = service.jobs().endedSince(from, Absence.orEmpty(owner(session)), failed, MOST_ENDED);
            ended.forEach(add);
            if (ended.size() == MOST_ENDED) {
                session.notice("only the last " + MOST_ENDED
                        + " jobs to end are shown; narrow it with -u, --since or --array");
            }
        }
        if (ids != null) {
            service.jobs()
                    .find(JobIds.parseAll(
                            service().jobs(),
                            ids.stream()
                                    .map(id -> id.equals(OWN_JOB) ? ownJob(session) : id)
                                    .toList()))
                    .forEach(add);
        }
        if (array != null && !array.isEmpty()) {
            service.jobs().array(JobIds.parse(service().jobs(), array)).forEach(add);
        }
        if (condition != null) {
            service.jobs().where(condition, caller(session), true).forEach(add);
        }
        return jobs.values().stream();
    }

    private Predicate<JobView> owned(Session session) {
        String owner = owner(session);
        return job -> owner == null || job.user().equals(owner);
    }

    private @Nullable String owner(Session session) {
        return user != null && user.isEmpty() ? session.user() : user;
    }

    private static String ownJob(Session session) {
        String id = session.invocation().environment().get(OWN_JOB);
        if (id == null) {
            throw new Failure(255, "-j needs a job id, since this is not inside a job");
        }
        return id;
    }
}
