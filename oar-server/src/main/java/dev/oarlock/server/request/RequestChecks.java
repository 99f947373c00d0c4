package dev.oarlock.server.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.JobVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.LimitSettings;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Refuses a request that could not be stored or launched, before it gets near a transaction that others share. */
public final class RequestChecks {
    private static final int NAME_LENGTH = 1000;
    private static final int WORD_LENGTH = 255;
    private static final int PATH_LENGTH = 4000;
    private static final int ENVIRONMENT_BYTES = 1024 * 1024;
    private static final int VARIABLE_BYTES = 128 * 1024 - 2;
    private static final int MOST_DEPENDENCIES = 10_000;

    /** A reservation for "now" takes a moment to get here. */
    private static final long RESERVATION_LEEWAY = 60;

    private RequestChecks() {}

    public static void check(JobRequest job, LimitSettings limits, long now, ZoneId zone) {
        JobProgram program = job.program();
        labels(job.name(), program.slurm() == null ? null : program.slurm().comment());
        text("the project", job.project(), WORD_LENGTH);
        text("the submission's key", job.key(), WORD_LENGTH);
        text("the directory", program.directory(), PATH_LENGTH);
        text("the name of the output file", program.stdout(), PATH_LENGTH);
        text("the name of the error file", program.stderr(), PATH_LENGTH);
        text("the notification", program.notification(), PATH_LENGTH);
        text("the command line", job.commandLine(), 4 * limits.commandBytes());
        var unused = program.parsedNotification();

        if (job.singleton() && job.name() == null) {
            throw Refusal.malformed("a singleton waits for the jobs that have its name, so give it one");
        }
        if (Absence.orZero(program.checkpointSeconds()) < 0) {
            throw Refusal.malformed("a checkpoint is given in seconds before the walltime, which cannot be negative");
        }
        job.types().forEach(type -> storable("a type", type));
        storable("the condition", job.filter().text());
        job.alternatives().forEach(request -> storable("the resources", request.text()));
        program.inputs().common().forEach(input -> storable("an input's path", input.path()));
        program.inputs().shards().forEach(path -> storable("a shard's path", path));
        command(job, limits);
        environment(job.variables());
        atMost(job.dependencies().size(), MOST_DEPENDENCIES, "the job has more dependencies", "depend on an array");
        array(job, limits);
        if (!program.directory().startsWith("/")) {
            throw Refusal.malformed("the directory " + Excerpt.of(program.directory()) + " must be absolute");
        }
        if (job.types().stream().anyMatch(type -> type.matches("(?i)\\s*continue(=.*)?"))
                && (program.interactive()
                        || job.reservedFor() != null
                        || job.types().contains("noop"))) {
            throw Refusal.malformed("-t continue is for a batch job with a command; leave out -I, -r and -t noop");
        }
        Long start = job.reservedFor();
        if (start != null) {
            reservation(job, start, now, zone);
        } else if (program.command().isBlank()
                && !program.interactive()
                && !job.types().contains("noop")) {
            throw Refusal.malformed("the job has no command; give one, or -I for a shell");
        }
    }

    public static void labels(@Nullable String name, @Nullable String comment) {
        text("the name", name, NAME_LENGTH);
        text("the comment", comment, NAME_LENGTH);
    }

    private static void command(JobRequest job, LimitSettings limits) {
        storable("the command", job.program().command());
        int longest = 0;
        for (String line : job.array().parameters()) {
            storable("a line of parameters", line);
            longest = Math.max(longest, 1 + line.getBytes(UTF_8).length);
        }
        if (job.program().command().getBytes(UTF_8).length + longest > limits.commandBytes()) {
            throw Refusal.pastLimit("the command with its arguments is longer than the limit of "
                    + limits.commandBytes() / 1024 + " KiB (max_command_kib); put it in a script");
        }
    }

    private static void environment(Map<String, String> variables) {
        long total = 0;
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            String name = variable.getKey();
            if (name.isEmpty() || name.contains("=")) {
                throw Refusal.malformed(Excerpt.of(name) + " cannot be the name of a variable");
            }
            if (JobVariables.isReserved(name)) {
                throw Refusal.malformed(
                        name + " is set by Oarlock, and cannot be exported; set it in the job's command if you must");
            }
            storable("an exported variable", name + variable.getValue());
            int bytes = (name + variable.getValue()).getBytes(UTF_8).length;
            atMost(bytes, VARIABLE_BYTES, "the variable " + Excerpt.of(name) + " has more bytes", "pass it in a file");
            total += bytes;
        }
        atMost(total, ENVIRONMENT_BYTES, "the exported variables have more bytes", "name the ones that the job needs");
    }

    private static void array(JobRequest job, LimitSettings limits) {
        int size = Absence.orZero(job.array().size());
        atMost(size, limits.arraySize(), "the array has more jobs", "split it, or have max_array_size raised");
        if (size > 0 && job.program().interactive()) {
            throw Refusal.malformed("an interactive job cannot be an array; leave out one of the two");
        }
    }

    private static void reservation(JobRequest job, long start, long now, ZoneId zone) {
        if (start < now - RESERVATION_LEEWAY) {
            throw Refusal.conflict(Dates.text(start, zone) + " is in the past; give a later date, or now");
        }
        if (job.array().size() != null || job.held() || job.waitsForOthers()) {
            throw Refusal.malformed(
                    "a reservation starts at its time, so it cannot be an array, be held or depend on a job;"
                            + " use -t postpone=DATE for an earliest start");
        }
    }

    private static void text(String what, @Nullable String text, int longest) {
        storable(what, Absence.orEmpty(text));
        atMost(Absence.orEmpty(text).length(), longest, what + " has more characters", "shorten it");
    }

    private static void storable(String what, String text) {
        if (text.indexOf('\0') >= 0) {
            throw Refusal.malformed(what + " has a NUL character, which no program can be given; remove it");
        }
        // JSON can spell one, but UTF-8 cannot, so it would be stored and launched as a question mark.
        if (text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
            throw Refusal.malformed(what + " has half of a surrogate pair, which is no character; send the whole one");
        }
    }

    private static void atMost(long count, long limit, String more, String fix) {
        if (count > limit) {
            throw Refusal.pastLimit(more + " than the limit of " + limit + "; " + fix);
        }
    }
}
