package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.output.Listing;
import dev.oarlock.cli.slurm.SlurmIds;
import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.results.JobStep;
import dev.oarlock.server.service.JobQueries;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sacct",
        description = "List jobs and their steps, ended ones too, as Slurm does. With no option: yours since midnight.",
        footer = {"  sacct -j 42 -o JobID,State,Elapsed,MaxRSS", "  sacct -X -S now-7days -s FAILED,TIMEOUT"})
public final class Sacct extends ClusterCommand {
    private static final String USUAL = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
    private static final Pattern ITEM = Pattern.compile("(\\w+)(?:%(-?\\d{1,3}))?");
    private static final int USUAL_WIDTH = 10;

    /** A negative one pads on the right. */
    private static final Map<String, Integer> WIDTHS = Map.of(
            "JobID",
            -12,
            "JobIDRaw",
            -12,
            "ExitCode",
            8,
            "NodeList",
            15,
            "Submit",
            19,
            "Start",
            19,
            "End",
            19,
            "User",
            9,
            "WorkDir",
            20);

    private static final int JOBS_AT_ONCE = 500;

    @Option(
            names = {"-j", "--jobs"},
            paramLabel = "IDS",
            description = "These jobs, whoever submitted them and whenever.")
    private @Nullable List<String> ids;

    @Option(
            names = {"-u", "--user", "--uid"},
            paramLabel = "USERS",
            description = "These users' jobs.")
    private @Nullable List<String> users;

    @Option(
            names = {"-a", "--allusers"},
            description = "Everyone's.")
    private boolean everyone;

    @Option(names = "--name", paramLabel = "NAMES", description = "Only jobs of these names.")
    private @Nullable List<String> names;

    @Option(
            names = {"-r", "--partition"},
            paramLabel = "QUEUES",
            description = "Only in these queues.")
    private @Nullable List<String> queues;

    @Option(
            names = {"-A", "--accounts"},
            paramLabel = "PROJECTS",
            description = "Only of these projects.")
    private @Nullable List<String> projects;

    @Option(
            names = {"-N", "--nodelist"},
            paramLabel = "HOSTS",
            description = "Only on one of these nodes.")
    private @Nullable String hosts;

    @Option(
            names = {"-s", "--state"},
            paramLabel = "STATES",
            description = "Only those that are now in these states.")
    private @Nullable List<String> states;

    @Option(
            names = {"-S", "--starttime"},
            paramLabel = "DATE",
            description = "Leave out those that had ended before this.")
    private @Nullable String from;

    @Option(
            names = {"-E", "--endtime"},
            paramLabel = "DATE",
            description = "Leave out those that were submitted after this.")
    private @Nullable String until;

    @Option(
            names = {"-X", "--allocations"},
            description = "Leave out the steps.")
    private boolean onlyJobs;

    @Option(
            names = {"-o", "--format", "--fields"},
            paramLabel = "FIELDS",
            description = "The fields, each perhaps with %WIDTH.")
    private @Nullable List<String> fields;

    @Option(
            names = {"-b", "--brief"},
            description = "The same as -o JobID,State,ExitCode.")
    private boolean brief;

    @Option(
            names = {"-e", "--helpformat"},
            description = "List the fields.")
    private boolean listFields;

    @Option(
            names = {"-P", "--parsable2"},
            description = "Put | between the fields.")
    private boolean separated;

    @Option(
            names = {"-p", "--parsable"},
            description = "Put it after each.")
    private boolean terminated;

    @Option(names = "--delimiter", paramLabel = "TEXT", description = "In the place of |.")
    private @Nullable String delimiter;

    @Option(
            names = {"-n", "--noheader"},
            description = "Leave out the header.")
    private boolean bare;

    @Option(names = "--array", description = "A line for each waiting task of an array.")
    private boolean unfolded;

    /** There is one cluster, and no size is rounded, so these ask for nothing. */
    @Option(
            names = {"-L", "--allclusters", "--noconvert"},
            hidden = true)
    boolean @Nullable [] asAlways;

    private record SizedField(Field<AccountedLine> field, int width) {
        /** A value that is cut ends in a plus. */
        String fit(String value) {
            int room = Math.abs(width);
            int length = value.codePointCount(0, value.length());
            if (room == 0 || length > room) {
                return room == 0 ? value : value.substring(0, value.offsetByCodePoints(0, room - 1)) + "+";
            }
            return width < 0 ? value + " ".repeat(room - length) : " ".repeat(room - length) + value;
        }
    }

    @Override
    protected CompletableFuture<Integer> executeHere(Session session) {
        if (listFields) {
            return Listing.print(session, AccountedLine.FIELDS.stream().map(field -> field.name() + "\n"));
        }
        List<SizedField> columns = items(
                        fields != null
                                ? fields
                                : List.of(
                                        brief
                                                ? "JobID,State,ExitCode"
                                                : session.invocation()
                                                        .environment()
                                                        .getOrDefault("SACCT_FORMAT", USUAL)))
                .stream()
                .map(Sacct::column)
                .toList();
        Stream<String> header = bare
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(line(columns, column -> column.field().header())),
                        separated || terminated
                                ? Stream.empty()
                                : Stream.of(line(columns, column -> "-".repeat(Math.abs(column.width())))));
        UserIds uids = new UserIds();
        Stream<String> rows = pages(session, uids)
                .map(page -> rowsOf(page, uids)
                        .map(row -> line(columns, column -> column.field().of(row)))
                        .collect(Collectors.joining()));
        return Listing.printAsItIs(session, Stream.concat(header, rows));
    }

    private static SizedField column(String typed) {
        Matcher parts = ITEM.matcher(typed);
        if (!parts.matches()) {
            throw Refusal.malformed(
                    "cannot read the field " + Excerpt.of(typed) + "; write it as in State or State%20");
        }
        String name = parts.group(1);
        // As in Slurm, the start of a name will do.
        Field<AccountedLine> field = AccountedLine.FIELDS.stream()
                .filter(known -> known.name().regionMatches(true, 0, name, 0, name.length()))
                .findFirst()
                .orElseGet(() -> Field.named(AccountedLine.FIELDS, name));
        return new SizedField(
                field,
                parts.group(2) == null
                        ? WIDTHS.getOrDefault(field.name(), USUAL_WIDTH)
                        : Integer.parseInt(parts.group(2)));
    }

    private String line(List<SizedField> columns, Function<SizedField, String> value) {
        String between = Objects.requireNonNullElse(delimiter, "|");
        return separated || terminated
                ? columns.stream()
                        .map(value)
                        .collect(Collectors.joining(between, "", separated ? "\n" : between + "\n"))
                : columns.stream()
                        .map(column -> column.fit(value.apply(column)))
                        .collect(Collectors.joining(" ", "", " \n"));
    }

    private Stream<AccountedLine> rowsOf(List<JobLine> page, UserIds uids) {
        if (onlyJobs) {
            return page.stream().map(line -> new AccountedLine(line, "", null, uids));
        }
        List<String> named = SlurmIds.split(Objects.requireNonNullElse(ids, List.of()));
        boolean onlySteps = !named.isEmpty() && named.stream().allMatch(id -> id.contains("."));
        Map<Long, List<JobStep>> steps =
                service().steps().of(page.stream().map(line -> line.job().id()).collect(Collectors.toSet()));
        return page.stream()
                .flatMap(line -> AccountedLine.withSteps(
                        line, steps.getOrDefault(line.job().id(), List.of()), uids))
                .filter(row -> !onlySteps || named.contains(row.line().id() + row.suffix()));
    }

    @Override
    public Optional<String> insteadOf(String option) {
        return Optional.ofNullable(
                switch (option) {
                    case "-l", "--long" -> "choose fields with -o, from those that -e lists";
                    case "-D", "--duplicates" -> "only a job's present leg is shown, and oarstat -fj lists the others";
                    case "--json", "--yaml" -> "use -P, or oarstat -J";
                    case "--units" -> "sizes are in K, M and G as they come";
                    case "-T", "--truncate" -> "oarstat --accounting sums use between two dates";
                    default -> null;
                });
    }

    /** By id. Ended jobs are read only as the listing gets to them. */
    private Stream<List<JobLine>> pages(Session session, UserIds uids) {
        ZoneId zone = session.invocation().zone();
        long now = service().now();
        long first =
                from != null ? SlurmTimes.date(from, zone, now) : ids != null ? 0 : SlurmTimes.date("today", zone, now);
        long last = until == null ? Long.MAX_VALUE : SlurmTimes.date(until, zone, now);
        List<String> owners = users != null
                ? items(users)
                : everyone || ids != null || session.user().equals("root") ? null : List.of(session.user());
        Predicate<JobView> wanted = wanted(uids.among(owners))
                .and(job -> job.submitTime() <= last
                        && Objects.requireNonNullElse(job.stopTime(), Long.MAX_VALUE) >= first);
        JobQueries jobs = service().jobs();
        List<JobView> known = ids != null
                ? SlurmIds.find(
                        jobs,
                        SlurmIds.split(ids).stream()
                                .map(id -> id.split("\\.", 2)[0])
                                .toList())
                : jobs.unfinished();
        Map<Long, JobLine> lines = new HashMap<>();
        JobLine.of(known.stream().filter(wanted).toList(), !unfolded, zone, now)
                .forEach(line -> lines.put(line.job().id(), line));
        List<Long> ended = ids != null
                ? List.of()
                : jobs.endedWithin(first, last, theOnly(owners).replaceAll("^\\d+$", ""), theOnly(items(names)));
        List<Long> all = Stream.concat(lines.keySet().stream(), ended.stream())
                .distinct()
                .sorted()
                .toList();
        return IntStream.iterate(0, start -> start < all.size(), start -> start + JOBS_AT_ONCE)
                .mapToObj(start -> {
                    List<Long> page = all.subList(start, Math.min(all.size(), start + JOBS_AT_ONCE));
                    Stream<JobLine> read =
                            jobs
                                    .find(page.stream()
                                            .filter(id -> !lines.containsKey(id))
                                            .toList())
                                    .stream()
                                    .filter(wanted)
                                    .map(job -> new JobLine(job, null, zone, now));
                    return Stream.concat(page.stream().map(lines::get).filter(Objects::nonNull), read)
                            .sorted(Comparator.comparingLong(line -> line.job().id()))
                            .toList();
                });
    }

    /** Empty unless there is just one. */
    private static String theOnly(@Nullable List<String> values) {
        return values != null && values.size() == 1 ? values.get(0) : "";
    }

    private Predicate<JobView> wanted(Predicate<String> user) {
        Set<SlurmState> inState = SlurmState.parse(states == null ? List.of("all") : items(states));
        Predicate<String> name = among(names);
        Predicate<String> queue = among(queues);
        Predicate<String> project = among(projects);
        Set<String> nodes = hosts == null ? null : Set.copyOf(HostList.expand(hosts));
        return job -> !(job.isInArray() && job.isReplaced())
                && user.test(job.user())
                && inState.contains(SlurmState.accounted(job))
                && queue.test(job.queue())
                && project.test(job.project())
                && name.test(JobLine.nameOf(job))
                && (nodes == null || job.hostNames().stream().anyMatch(nodes::contains));
    }
}
