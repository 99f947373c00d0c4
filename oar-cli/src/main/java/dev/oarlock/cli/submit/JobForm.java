package dev.oarlock.cli.submit;

import dev.oarlock.cli.jobs.JobIds;
import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.Notification;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.request.Alternatives;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.Submission;
import dev.oarlock.server.state.JobProgram;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns what was typed into a submission. The server checks it against the cluster, its rules and its limits. */
record JobForm(Session session, CallerFiles files, JobOptions options) {
    Submission filledIn(
            Script.Scanned script,
            List<String> parameters,
            List<String> shards,
            @Nullable String reservation,
            boolean interactive,
            long now) {
        Invocation invocation = session.invocation();
        List<Request> alternatives = Failure.withStatus(
                OarsubStatus.REQUEST,
                () -> Alternatives.parse(script.resources(), list(options.resources), session::notice));
        Submission.Builder job = Submission.of(program(script.command(), shards, interactive))
                .name(text(options.name))
                .project(text(options.project))
                .queue(text(options.queue))
                .alternatives(alternatives)
                .filter(Failure.withStatus(OarsubStatus.IMPOSSIBLE, () -> Filter.parse(text(options.filter))))
                .types(list(options.types))
                .array(Failure.withStatus(OarsubStatus.ARRAY, () -> array(parameters, shards.size())))
                .held(options.hold)
                .origin("oarsub " + ShellWord.line(invocation.arguments()), invocation.key());
        list(options.after).forEach(id -> job.after(parent(id), false));
        list(options.afterOk).forEach(id -> job.after(parent(id), true));
        if (reservation != null) {
            Dates.Span span =
                    Failure.withStatus(OarsubStatus.DATE, () -> Dates.parseSpan(reservation, invocation.zone(), now));
            // To the server, 0 is no reservation.
            job.reservedFor(Math.max(1, span.start()));
            span.end().ifPresent(end -> job.alternatives(lasting(alternatives, end - span.start())));
        }
        if (options.useJobKey || options.importedJobKey != null || options.exportedJobKey != null) {
            session.notice("job keys (-k, -i, -e) are ignored: oarsh needs none");
        }
        SlurmHabits.warn(options, session::notice);
        return job.build();
    }

    private JobProgram program(CommandText command, List<String> shards, boolean interactive) {
        if (options.checkpoint != null && options.checkpoint < 0) {
            throw Refusal.malformed("--checkpoint takes the seconds before the walltime, which cannot be negative");
        }
        String notify = options.notify;
        if (notify != null) {
            var unused = Failure.withStatus(OarsubStatus.NOTIFICATION, () -> Notification.parse(notify));
        }
        return new JobProgram(
                interactive,
                command.line(),
                files.absolute(text(options.directory)),
                files.expanded(text(options.stdout)),
                files.expanded(text(options.stderr)),
                Exports.select(list(options.exported), session.invocation().environment(), session::notice),
                options.checkpoint == null ? 0 : options.checkpoint,
                options.signal == null ? 0 : Signal.parse(options.signal).number(),
                text(options.notify),
                Inputs.checked(list(options.inputs).stream().map(this::input).toList(), shards));
    }

    private Input input(String typed) {
        String[] parts = typed.split("=", 2);
        if (parts.length < 2 || parts[1].isEmpty()) {
            throw Refusal.malformed(
                    "--input takes a name and a path, as in --input train=/data/train, and not " + Excerpt.of(typed));
        }
        return new Input(parts[0], files.absolute(parts[1]));
    }

    private Submission.Array array(List<String> parameters, int shards) {
        Long size = options.arraySize;
        int cap = Objects.requireNonNullElse(options.arrayCap, 0);
        if ((size != null && size < 1) || (options.arrayCap != null && cap < 1)) {
            throw Refusal.malformed("--array and --array-cap take a number of jobs, 1 or more");
        }
        if (shards > 0) {
            if (size != null || !parameters.isEmpty()) {
                throw Refusal.malformed("--shards makes the array by itself; leave out --array and --array-param-file");
            }
            return Submission.Array.of(shards, cap);
        }
        if (!parameters.isEmpty()) {
            if (size != null && size != parameters.size()) {
                throw Refusal.malformed("--array asks for " + size + " jobs, but " + options.parameterFile
                        + " has parameters for " + parameters.size() + "; leave out --array");
            }
            return Submission.Array.of(parameters, cap);
        }
        if (size == null && cap > 0) {
            throw Refusal.malformed("--array-cap needs an array; add --array or --array-param-file");
        }
        return size == null ? Submission.Array.NONE : Submission.Array.of((int) Math.min(size, Integer.MAX_VALUE), cap);
    }

    private static List<Request> lasting(List<Request> alternatives, long seconds) {
        if (alternatives.stream().anyMatch(request -> request.hasWalltime() && request.walltime() != seconds)) {
            throw new Failure(
                    OarsubStatus.DATE, "the reservation's end and the walltime disagree; give only one of them");
        }
        if (seconds > Walltime.LONGEST) {
            throw new Failure(OarsubStatus.DATE, "the reservation is longer than the limit of 100 years");
        }
        return alternatives.stream()
                .map(request -> request.withWalltime(seconds))
                .toList();
    }

    private static long parent(String typed) {
        if (typed.contains(",")) {
            throw Refusal.malformed("give each job to wait for an option of its own, as in: -a 1 -a 2");
        }
        return JobIds.parse(typed);
    }

    private static String text(@Nullable String value) {
        return value == null ? "" : value;
    }

    private static List<String> list(@Nullable List<String> values) {
        return values == null ? List.of() : values;
    }
}
