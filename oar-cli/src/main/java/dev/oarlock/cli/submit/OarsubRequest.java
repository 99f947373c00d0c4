package dev.oarlock.cli.submit;

import dev.oarlock.cli.backend.JobIds;
import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.Notification;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.request.Alternatives;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns oarsub's options into a request. The server checks it against the cluster, its rules and its limits. */
record OarsubRequest(Session session, CallerFiles files, JobOptions options, boolean exportsAll) {
    private static final JobArray.OptionNames ARRAY_OPTIONS =
            new JobArray.OptionNames("--array", "--array-param-file", "--array-cap");

    JobRequest filledIn(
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
        JobRequestBuilder job = JobRequest.of(program(script.command(), shards, interactive))
                .name(options.name)
                .project(options.project)
                .queue(options.queue)
                .alternatives(alternatives)
                .filter(Failure.withStatus(
                        OarsubStatus.IMPOSSIBLE, () -> Filter.parse(Absence.orEmpty(options.filter))))
                .types(list(options.types))
                .array(Failure.withStatus(
                        OarsubStatus.ARRAY,
                        () -> JobArray.parse(
                                options.array, parameters, shards.size(), options.arrayCap, ARRAY_OPTIONS)))
                .held(options.hold)
                .variables(
                        Exports.select(list(options.exported), exportsAll, invocation.environment(), session::notice))
                .script(interactive ? null : script.kept())
                .dependencies(Stream.of(
                                Dependency.on(Dependency.Milestone.END, parents(options.after)),
                                Dependency.on(Dependency.Milestone.SUCCESS, parents(options.afterOk)),
                                Dependency.on(Dependency.Milestone.FAILURE, parents(options.afterFailure)),
                                Dependency.on(Dependency.Milestone.START, parents(options.afterStart)))
                        .flatMap(List::stream)
                        .toList())
                .singleton(options.singleton)
                .commandLine("oarsub " + ShellWord.line(invocation.arguments())
                        + script.directives().stream().map(line -> "; " + line).collect(Collectors.joining()))
                .key(invocation.key());
        if (reservation != null) {
            Dates.Span span =
                    Failure.withStatus(OarsubStatus.DATE, () -> Dates.parseSpan(reservation, invocation.zone(), now));
            job.reservedFor(span.start());
            span.end().ifPresent(end -> job.alternatives(lasting(alternatives, end - span.start())));
        }
        if (options.useJobKey || options.importedJobKey != null || options.exportedJobKey != null) {
            session.notice("job keys (-k, -i, -e) are ignored: oarsh needs none");
        }
        SlurmHabits.warn(options, session::notice);
        return job.build();
    }

    private JobProgram program(CommandText command, List<String> shards, boolean interactive) {
        String notify = options.notify;
        if (notify != null) {
            var unused = Failure.withStatus(OarsubStatus.NOTIFICATION, () -> Notification.parse(notify));
        }
        return JobProgram.of(command.line(), files.absolute(Absence.orEmpty(options.directory)))
                .interactive(interactive)
                .stdout(files.expanded(Absence.orEmpty(options.stdout)))
                .stderr(files.expanded(Absence.orEmpty(options.stderr)))
                .checkpointSeconds(options.checkpoint)
                .checkpointSignal(
                        options.signal == null
                                ? null
                                : Signal.parse(options.signal).number())
                .notification(notify)
                .umask(session.invocation().umask())
                .inputs(Inputs.checked(
                        list(options.inputs).stream().map(this::input).toList(), shards))
                .build();
    }

    private Input input(String typed) {
        String[] parts = typed.split("=", 2);
        if (parts.length < 2 || parts[1].isEmpty()) {
            throw Refusal.malformed(
                    "--input takes a name and a path, as in --input train=/data/train, and not " + Excerpt.of(typed));
        }
        return new Input(parts[0], files.absolute(parts[1]));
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

    private static List<Long> parents(@Nullable List<String> typed) {
        if (list(typed).stream().anyMatch(id -> id.contains(","))) {
            throw Refusal.malformed("give each job to wait for an option of its own, as in: -a 1 -a 2");
        }
        return list(typed).stream().map(JobIds::parseNumber).toList();
    }

    private static List<String> list(@Nullable List<String> values) {
        return values == null ? List.of() : values;
    }
}
