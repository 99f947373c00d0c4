package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a log in the Standard Workload Format. Its machine is one pool of processors. */
final class SwfLog {
    private static final List<String> FIELDS = List.of(
            "job number",
            "submit time",
            "wait time",
            "run time",
            "allocated processors",
            "CPU time",
            "used memory",
            "requested processors",
            "requested time",
            "requested memory",
            "status",
            "user",
            "group",
            "executable",
            "queue",
            "partition",
            "preceding job",
            "think time");
    private static final Pattern SIGN = Pattern.compile(
            "(?im)^\\s*;\\s*(Max(Procs|Nodes|Jobs|Records)|UnixStartTime)\\s*:|^\\s*\\d+([ \\t]+-?[\\d.]+){4}");
    private static final Pattern HEADER = Pattern.compile("[;#]\\s*(\\w+)\\s*:\\s*(.*)");
    private static final Pattern FIRST_INTEGER = Pattern.compile("-?\\d{1,18}");
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");
    private static final List<String> CREDITS = List.of("installation", "acknowledge", "information", "copyright");
    private static final int LONGEST_INTEGER = 18;

    private final InputLines lines;
    private final TraceBuilder builder = new TraceBuilder();
    private final Map<String, Long> header = new HashMap<>();
    private final List<String> credits = new ArrayList<>();
    private final Map<Long, String> names = new HashMap<>();
    private final Map<Integer, List<Group>> groups = new HashMap<>();
    private final long[] fields = new long[FIELDS.size()];

    private SwfLog(InputLines lines) {
        this.lines = lines;
    }

    static boolean recognises(String beginning) {
        return beginning.lines().anyMatch(line -> SIGN.matcher(line).lookingAt());
    }

    static Trace read(InputLines lines) {
        SwfLog log = new SwfLog(lines);
        lines.forEachRemaining(line -> log.line(line.replace('\u00a0', ' ').strip()));
        return log.trace();
    }

    private void line(String line) {
        if (line.startsWith(";") || line.startsWith("#")) {
            comment(line);
        } else if (!line.isEmpty()) {
            split(line);
            job();
        }
    }

    private void comment(String line) {
        Matcher entry = HEADER.matcher(line);
        if (entry.matches()) {
            String key = entry.group(1).toLowerCase(Locale.ROOT);
            Matcher number = FIRST_INTEGER.matcher(entry.group(2));
            if (CREDITS.contains(key)) {
                credits.add(entry.group(1) + ": " + entry.group(2));
            } else if (number.find()) {
                header.putIfAbsent(key, Long.parseLong(number.group()));
            }
        }
    }

    private void split(String line) {
        int end = line.indexOf(';') < 0 ? line.length() : line.indexOf(';');
        int count = 0;
        int at = 0;
        while (at < end) {
            int from = at;
            while (at < end && line.charAt(at) > ' ') {
                at++;
            }
            if (at == from) {
                at++;
            } else if (count == fields.length) {
                throw lines.refusal("field 19 is " + Excerpt.of(line.substring(from, at))
                        + ", but a job has only 18 fields; put each job on a line of its own");
            } else {
                fields[count] = number(line, from, at, count);
                count++;
            }
        }
        if (count < fields.length) {
            throw lines.refusal(
                    field(count) + " is missing; a job has 18 fields between blanks, with -1 where unknown");
        }
    }

    /** A fraction is cut off. */
    private long number(String line, int from, int to, int field) {
        int digits = line.charAt(from) == '-' ? from + 1 : from;
        long value = 0;
        int at = digits;
        while (at < to && at - digits < LONGEST_INTEGER && line.charAt(at) >= '0' && line.charAt(at) <= '9') {
            value = value * 10 + line.charAt(at++) - '0';
        }
        if (at == to && at > digits) {
            return digits == from ? value : -value;
        }
        String text = line.substring(from, to);
        if (!DECIMAL.matcher(text).matches()) {
            throw lines.refusal(field(field) + " is " + Excerpt.of(text)
                    + "; give a number with a blank on each side, or -1 if it is unknown, and begin a comment with ;");
        }
        return (long) Double.parseDouble(text);
    }

    private static String field(int index) {
        return "field " + (index + 1) + " (" + FIELDS.get(index) + ")";
    }

    /** By the format's own numbering, from 1. */
    private long get(int field) {
        return fields[field - 1];
    }

    private long time(int field) {
        if (get(field) > TraceBuilder.LATEST_TIME) {
            throw lines.refusal(
                    field(field - 1) + " is over the limit of " + TraceBuilder.LATEST_TIME + "; times are in seconds");
        }
        return get(field);
    }

    private void job() {
        long processors = get(8) > 0 ? get(8) : get(5);
        long run = time(4);
        if (time(2) < 0) {
            builder.drop("no submit time");
        } else if (run <= 0) {
            builder.drop("no run time");
        } else if (processors <= 0) {
            builder.drop("no processors");
        } else {
            if (get(10) > 0) {
                builder.leaveOut("memory");
            }
            List<Group> cores = groups.computeIfAbsent(
                    (int) Math.min(processors, Integer.MAX_VALUE),
                    count -> List.of(Group.of(new Level(Level.CORE, Count.of(count)))));
            Job job = builder.job(name(12, ""), get(2), new Request(cores, builder.walltime(get(9), run)))
                    .project(name(13, "default"))
                    .queue(name(15, Setup.DEFAULT_QUEUE))
                    .build();
            builder.keep(new TraceJob(Long.toString(get(1)), job, run, false, Math.max(TraceJob.UNKNOWN, time(3))));
        }
    }

    private String name(int field, String unknown) {
        return get(field) < 0 ? unknown : names.computeIfAbsent(get(field), String::valueOf);
    }

    private Trace trace() {
        long nodes = header.getOrDefault("maxnodes", 0L);
        long declared = header.getOrDefault("maxprocs", 0L);
        long processors = declared > 0 ? declared : nodes;
        if (processors > Integer.MAX_VALUE) {
            throw Refusal.malformed(
                    lines.name() + " declares " + processors + " processors, over the limit of " + Integer.MAX_VALUE);
        }
        Long start = header.get("unixstarttime");
        OptionalLong epoch = start == null || start < 0 || start > TraceBuilder.LATEST_TIME
                ? OptionalLong.empty()
                : OptionalLong.of(start);
        if (processors <= 0) {
            return builder.trace(lines, Optional.empty(), OptionalInt.empty(), epoch, credits);
        }
        Hardware pool = new Hardware("machine", List.of((int) processors), 0, List.of(), Map.of());
        int coresPerNode = (int) Math.max(1, nodes > 0 ? processors / nodes : 1);
        return builder.trace(lines, Optional.of(Setup.of(List.of(pool))), OptionalInt.of(coresPerNode), epoch, credits);
    }
}
