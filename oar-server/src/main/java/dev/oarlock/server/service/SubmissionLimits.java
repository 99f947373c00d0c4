package dev.oarlock.server.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.job.Notification;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.LimitSettings;
import dev.oarlock.server.state.JobProgram;
import java.time.ZoneId;
import java.util.Map;

/** Refuses what could not be stored or launched, before it gets near a transaction that others share. */
final class SubmissionLimits {
    private static final int NAME_LENGTH = 1000;
    private static final int WORD_LENGTH = 255;
    private static final int PATH_LENGTH = 4000;
    private static final int ENVIRONMENT_BYTES = 1024 * 1024;
    private static final int VARIABLE_BYTES = 128 * 1024 - 2;
    private static final int MOST_DEPENDENCIES = 10_000;

    /** A reservation for "now" takes a moment to get here. */
    private static final long RESERVATION_LEEWAY = 60;

    private SubmissionLimits() {}

    static void check(Submission job, LimitSettings limits, long now, ZoneId zone) {
        JobProgram program = job.program();
        text("the name", job.name(), NAME_LENGTH);
        text("the project", job.project(), WORD_LENGTH);
        text("the submission's key", job.key(), WORD_LENGTH);
        text("the directory", program.directory(), PATH_LENGTH);
        text("the name of the output file", program.stdout(), PATH_LENGTH);
        text("the name of the error file", program.stderr(), PATH_LENGTH);
        text("the notification", program.notification(), PATH_LENGTH);
        text("the command line", job.commandLine(), 4 * limits.commandBytes());
        if (!program.notification().isEmpty()) {
            var unused = Notification.parse(program.notification());
        }
        command(job, limits);
        environment(program.variables());
        atMost(job.dependencies().size(), MOST_DEPENDENCIES, "the job has more dependencies", "depend on an array");
        array(job, limits);
        if (!program.directory().startsWith("/")) {
            throw Refusal.malformed("the directory " + Excerpt.of(program.directory()) + " must be absolute");
        }
        if (job.reservedFor() != 0) {
            reservation(job, now, zone);
        } else if (program.command().isBlank()
                && !program.interactive()
                && !job.types().contains("noop")) {
            throw Refusal.malformed("the job has no command; give one, or -I for a shell");
        }
    }

    private static void command(Submission job, LimitSettings limits) {
        noNul("the command", job.program().command());
        int longest = 0;
        for (String line : job.array().parameters()) {
            noNul("a line of parameters", line);
            longest = Math.max(longest, 1 + line.getBytes(UTF_8).length);
        }
        if (job.program().command().getBytes(UTF_8).length + longest > limits.commandBytes()) {
            throw new Refusal(
                    Refusal.Kind.LIMIT,
                    "the command with its arguments is longer than the limit of " + limits.commandBytes() / 1024
                            + " KiB (max_command_kib); put it in a script");
        }
    }

    private static void environment(Map<String, String> variables) {
        long total = 0;
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            String name = variable.getKey();
            if (name.isEmpty() || name.contains("=")) {
                throw Refusal.malformed(Excerpt.of(name) + " cannot be the name of a variable");
            }
            noNul("an exported variable", name + variable.getValue());
            int bytes = (name + variable.getValue()).getBytes(UTF_8).length;
            atMost(bytes, VARIABLE_BYTES, "the variable " + Excerpt.of(name) + " has more bytes", "pass it in a file");
            total += bytes;
        }
        atMost(total, ENVIRONMENT_BYTES, "the exported variables have more bytes", "name the ones that the job needs");
    }

    private static void array(Submission job, LimitSettings limits) {
        Submission.Array array = job.array();
        if (array.size() < 0 || array.cap() < 0) {
            throw Refusal.malformed("an array's size and cap must be 1 or more");
        }
        atMost(array.size(), limits.arraySize(), "the array has more jobs", "split it, or have max_array_size raised");
        int shards = job.program().inputs().shards().size();
        if (shards > 0 && shards != array.size()) {
            throw Refusal.malformed("there are " + shards + " shards for an array of " + array.size()
                    + " jobs; the shards alone make the array");
        }
        if (array.size() > 0 && job.program().interactive()) {
            throw Refusal.malformed("an interactive job cannot be an array; leave out one of the two");
        }
    }

    private static void reservation(Submission job, long now, ZoneId zone) {
        if (job.reservedFor() < now - RESERVATION_LEEWAY) {
            throw new Refusal(
                    Refusal.Kind.CONFLICT,
                    Dates.text(job.reservedFor(), zone) + " is in the past; give a later date, or now");
        }
        if (job.array().size() > 0 || job.held() || !job.dependencies().isEmpty()) {
            throw Refusal.malformed(
                    "a reservation starts at its time, so it cannot be an array, be held or depend on a job;"
                            + " use -t postpone=DATE for an earliest start");
        }
    }

    private static void text(String what, String text, int longest) {
        noNul(what, text);
        atMost(text.length(), longest, what + " has more characters", "shorten it");
    }

    private static void noNul(String what, String text) {
        if (text.indexOf('\0') >= 0) {
            throw Refusal.malformed(what + " has a NUL character, which no program can be given; remove it");
        }
    }

    private static void atMost(long count, long limit, String more, String fix) {
        if (count > limit) {
            throw new Refusal(Refusal.Kind.LIMIT, more + " than the limit of " + limit + "; " + fix);
        }
    }
}
