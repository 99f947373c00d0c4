package dev.oarlock.server.web;

import dev.oarlock.core.data.Input;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.request.Alternatives;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.service.SchedulerService;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns the body of a POST into a request. Its keys are oarsub's options. */
public final class RestRequest {
    public static final Set<String> KEYS = Set.of(
            "command",
            "directory",
            "resources",
            "property",
            "queue",
            "type",
            "name",
            "project",
            "stdout",
            "stderr",
            "environment",
            "input",
            "shards",
            "array",
            "parameters",
            "param_file",
            "array_cap",
            "after",
            "after_ok",
            "after_failure",
            "after_start",
            "singleton",
            "hold",
            "reservation",
            "checkpoint",
            "signal",
            "notify");

    private static final JobArray.OptionNames ARRAY_KEYS = new JobArray.OptionNames("array", "parameters", "array_cap");
    private static final Pattern HOME = Pattern.compile("^(~|\\$HOME|\\$\\{HOME})(?=/|$)");

    /** How a body is written. */
    enum Dialect {
        OWN,
        /** As OAR 2's clients write it. */
        OAR;

        /** OAR 2 passes the command through a shell's double quotes, so its clients escape it once more. */
        private String command(String sent) {
            return this == OAR ? sent.replaceAll("\\\\([$`\\\\])", "$1") : sent;
        }

        /** Several may come in one text. The comma in {@code timesharing=user,name} is no separator. */
        private List<String> types(List<String> sent) {
            return this == OAR
                    ? sent.stream()
                            .flatMap(types -> Stream.of(types.split(",(?!\\s*(user|name|\\*)\\s*(,|$))")))
                            .map(String::strip)
                            .toList()
                    : sent;
        }

        /** CiGri counts on a job for each line. */
        private Stream<String> parameters(String file) {
            Stream<String> lines = file.lines().map(String::strip);
            return this == OAR ? lines : lines.filter(line -> !line.isEmpty() && !line.startsWith("#"));
        }
    }

    private RestRequest() {}

    static JobRequest read(HttpCall call, SchedulerService service, Dialect dialect, Consumer<String> notices) {
        JsonBody body = call.body(KEYS);
        if (dialect == Dialect.OAR && body.text("command").contains("cigri_batch_state_")) {
            throw Refusal.malformed(
                    "temporal grouping needs the server to read users' files, and would hide failed tasks here; turn temporal_grouping off for this cluster");
        }
        String home = service.settings().web().homeOf(call.caller().user());
        String directory = expanded(body.text("directory"), home);
        String signal = body.text("signal");
        String reservation = body.text("reservation");
        List<String> shards =
                body.texts("shards").stream().map(path -> expanded(path, home)).toList();
        JobProgram program = JobProgram.of(
                        dialect.command(body.text("command")),
                        directory.startsWith("/") ? directory : directory.isEmpty() ? home : home + "/" + directory)
                .stdout(expanded(body.text("stdout"), home))
                .stderr(expanded(body.text("stderr"), home))
                .checkpointSeconds(body.count("checkpoint"))
                .checkpointSignal(signal.isEmpty() ? null : Signal.parse(signal).number())
                .notification(body.text("notify"))
                .inputs(Inputs.checked(inputs(body, home), shards))
                .build();
        return JobRequest.of(program)
                .name(body.text("name"))
                .project(body.text("project"))
                .queue(body.text("queue"))
                .alternatives(Alternatives.parse(List.of(), body.texts("resources"), notices))
                .filter(Filter.parse(body.text("property")))
                .types(dialect.types(body.texts("type")))
                .dependencies(Stream.of(
                                Dependency.on(Dependency.Milestone.END, body.ids("after")),
                                Dependency.on(Dependency.Milestone.SUCCESS, body.ids("after_ok")),
                                Dependency.on(Dependency.Milestone.FAILURE, body.ids("after_failure")),
                                Dependency.on(Dependency.Milestone.START, body.ids("after_start")))
                        .flatMap(List::stream)
                        .toList())
                .singleton(body.flag("singleton"))
                .array(JobArray.parse(
                        Absence.unlessEmpty(body.text("array")),
                        Stream.concat(body.texts("parameters").stream(), dialect.parameters(body.text("param_file")))
                                .toList(),
                        shards.size(),
                        body.count("array_cap"),
                        ARRAY_KEYS))
                .held(body.flag("hold"))
                .variables(body.pairs("environment"))
                .reservedFor(reservation.isEmpty() ? null : HttpCall.time(reservation, call.caller(), service.now()))
                .commandLine("POST " + call.path())
                .key(call.header("Idempotency-Key"))
                .build();
    }

    private static List<Input> inputs(JsonBody body, String home) {
        return new TreeMap<>(body.pairs("input"))
                .entrySet().stream()
                        .map(input -> new Input(input.getKey(), expanded(input.getValue(), home)))
                        .toList();
    }

    private static String expanded(String path, String home) {
        return HOME.matcher(path).replaceFirst(Matcher.quoteReplacement(home));
    }
}
