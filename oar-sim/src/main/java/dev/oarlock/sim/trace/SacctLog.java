package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Table;
import dev.oarlock.core.workload.Job;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Reads the output of Slurm's {@code sacct --parsable2}. Columns are found by name, so their order and any others do
 * not matter.
 */
final class SacctLog {
    private static final Pattern SIGN = Pattern.compile("(?i)\\bjobid(raw)?\\b");
    private static final Pattern LENGTH =
            Pattern.compile("(?:(\\d{1,6})-)?(?:(\\d{1,6}):)?(\\d\\d?):(\\d\\d)(?:\\.\\d+)?");
    private static final Pattern SECONDS = Pattern.compile("\\d{9,11}");
    private static final Set<String> NO_VALUE =
            Set.of("", "unknown", "none", "unlimited", "partition_limit", "invalid");
    private static final Set<String> UNFINISHED = Set.of("RUNNING", "SUSPENDED", "R", "S");
    private static final List<String> FREE_TEXT = List.of("jobname", "constraints", "comment", "submitline", "workdir");

    private final TraceBuilder builder = new TraceBuilder();
    private final SlurmRequests requests;
    private final ZoneId zone;

    private SacctLog(List<Hardware> nodes, ZoneId zone) {
        this.requests = new SlurmRequests(nodes, builder);
        this.zone = zone;
    }

    static Trace read(InputLines lines, TableHeader header, List<Hardware> nodes, ZoneId zone) {
        if (!header.has("AllocTRES or ReqTRES or AllocGRES or ReqGRES")
                && nodes.stream().anyMatch(node -> !node.gpus().isEmpty())) {
            throw header.refusal(lines, "has no column AllocTRES or ReqTRES, so no job would use the cluster's GPUs");
        }
        SacctLog log = new SacctLog(nodes, zone);
        Stream.of(
                        header.lacking("User or UID", "all jobs count as one user's"),
                        header.lacking("Account", "all jobs are in one project"),
                        header.lacking("Partition", "a job may use any node"),
                        header.lacking("Timelimit or TimelimitRaw", "policies know how long each job will run"),
                        header.lacking(
                                "AllocTRES or ReqTRES or AllocNodes or NNodes or ReqNodes", "each job is on one node"),
                        header.lacking("ReqMem or AllocTRES or ReqTRES", "memory follows the cores"))
                .flatMap(columns -> columns)
                .forEach(log.builder::lack);
        String id = header.has("jobid") ? "jobid" : "jobidraw";
        String line = header.line();
        Iterator<String> rows = line.contains("|") && !line.contains("\"") ? asCsv(lines, line) : lines;
        Table.scan(lines.name(), rows, List.of(id), row -> log.job(row, row.text(id)));
        return log.builder.trace(lines, Optional.empty(), OptionalInt.empty(), OptionalLong.of(0), List.of());
    }

    /**
     * sacct quotes nothing, so a job's name may hold quotes, and the separator too. Such text is not needed here, and is
     * taken out.
     */
    private static Iterator<String> asCsv(InputLines lines, String header) {
        List<String> columns = List.of(header.toLowerCase(Locale.ROOT).split("\\|", -1));
        int[] free = IntStream.range(0, columns.size())
                .filter(at -> FREE_TEXT.contains(columns.get(at).strip()))
                .toArray();
        boolean adjacent = free.length > 0 && free[free.length - 1] - free[0] == free.length - 1;
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(lines, Spliterator.ORDERED), false)
                .map(line -> {
                    List<String> cells =
                            new ArrayList<>(Arrays.asList(line.replace("\"", "").split("\\|", -1)));
                    int surplus = cells.size() - columns.size();
                    if (surplus > 0 && adjacent) {
                        cells.subList(free[0], free[0] + surplus).clear();
                    } else if (surplus != 0 && cells.size() > 1 && !line.matches("[|\\s]*|sep=.")) {
                        throw lines.refusal("there are " + cells.size() + " fields, and " + columns.size()
                                + " in the header; " + TableKind.SACCT.remedy());
                    }
                    return String.join("|", cells);
                })
                .iterator();
    }

    private void job(Table.Row row, String id) {
        if (SIGN.matcher(id).matches()) {
            return; // The header again, where several exports were joined.
        }
        if (id.isEmpty() || !Character.isDigit(id.charAt(0))) {
            throw row.refusal("JobID is " + Excerpt.of(id) + "; give the number of a job, or begin a comment with #");
        }
        if (id.contains(".")) {
            builder.drop("a step of a job");
            return;
        }
        OptionalLong submitted = date(row, "Submit");
        OptionalLong eligible = date(row, "Eligible");
        OptionalLong start = date(row, "Start");
        OptionalLong end = date(row, "End");
        long run = length(row, "Elapsed", 1)
                .orElse(start.isPresent() && end.isPresent() ? end.getAsLong() - start.getAsLong() : 0);
        if (row.has("start") && start.isEmpty()) {
            builder.drop("never started");
        } else if ((row.has("end") && end.isEmpty())
                || UNFINISHED.contains(row.text("state").toUpperCase(Locale.ROOT))) {
            builder.drop("has not ended");
        } else if (run <= 0) {
            builder.drop("no run time");
        } else if (submitted.isEmpty() && eligible.isEmpty()) {
            builder.drop("no submit time");
        } else {
            // Holds and dependencies are not in the log, but the time at which they let the job go is.
            keep(row, id, Math.max(submitted.orElse(0), eligible.orElse(0)), start, run);
        }
    }

    private void keep(Table.Row row, String id, long arrival, OptionalLong start, long run) {
        Optional<Group> group = requests.of(row);
        if (group.isEmpty()) {
            builder.drop("no processors");
            return;
        }
        long walltime = builder.walltime(length(row, "Timelimit", 60).orElse(0), run);
        Job job = builder.job(
                        row.text(row.has("user") ? "user" : "uid"),
                        arrival,
                        new Request(List.of(group.get()), walltime))
                .project(name(row, "account"))
                .queue(name(row, "partition"))
                .build();
        long wait = start.isPresent() ? Math.max(0, start.getAsLong() - arrival) : TraceJob.UNKNOWN;
        builder.keep(new TraceJob(id, job, run, false, wait));
    }

    private String name(Table.Row row, String column) {
        return row.text(column).isEmpty() ? "default" : builder.shared(row.text(column));
    }

    private OptionalLong date(Table.Row row, String column) {
        String text = row.text(column.toLowerCase(Locale.ROOT));
        if (NO_VALUE.contains(text.toLowerCase(Locale.ROOT))) {
            return OptionalLong.empty();
        }
        if (SECONDS.matcher(text).matches()) {
            return OptionalLong.of(Long.parseLong(text));
        }
        if (text.length() <= "2031-03-07".length() || LENGTH.matcher(text).matches()) {
            throw row.refusal(
                    column + " is " + Excerpt.of(text) + "; give a date with its time, as in 2031-03-07T09:05:00");
        }
        try {
            return OptionalLong.of(Dates.parse(text, zone, 0));
        } catch (Refusal refusal) {
            throw row.refusal(column + ": " + refusal.getMessage());
        }
    }

    /** From the column, as {@code [[days-]hours:]minutes:seconds}, or from its raw twin, in that one's unit. */
    private static OptionalLong length(Table.Row row, String column, long rawUnit) {
        String key = column.toLowerCase(Locale.ROOT);
        boolean raw = row.has(key + "raw");
        String text = row.text(raw ? key + "raw" : key);
        if (NO_VALUE.contains(text.toLowerCase(Locale.ROOT))) {
            return OptionalLong.empty();
        }
        if (raw) {
            return OptionalLong.of(row.whole(key + "raw", 0, TraceBuilder.LATEST_TIME / rawUnit) * rawUnit);
        }
        Matcher fields = LENGTH.matcher(text);
        if (!fields.matches()) {
            throw row.refusal(column + " is " + Excerpt.of(text) + "; give [days-]hours:minutes:seconds");
        }
        long[] units = {86_400, 3600, 60, 1};
        return OptionalLong.of(IntStream.range(0, units.length)
                .mapToLong(at -> fields.group(at + 1) == null ? 0 : Long.parseLong(fields.group(at + 1)) * units[at])
                .sum());
    }
}
