package dev.oarlock.server.web;

import dev.oarlock.core.data.Input;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.request.Alternatives;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.service.Submission;
import dev.oarlock.server.state.JobProgram;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A request's body as a submission. Its keys are oarsub's options. */
final class JobOrder {
    static final Set<String> KEYS = Set.of(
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
            "hold",
            "reservation",
            "checkpoint",
            "signal");

    private static final Pattern HOME = Pattern.compile("^(~|\\$HOME|\\$\\{HOME})(?=/|$)");

    private JobOrder() {}

    static Submission read(Call call, SchedulerService service, Consumer<String> notices) {
        Fields body = call.body(KEYS);
        String home = service.settings().web().homeOf(call.caller().user());
        String directory = expanded(body.text("directory"), home);
        JobProgram program = new JobProgram(
                false,
                body.text("command"),
                directory.startsWith("/") ? directory : directory.isEmpty() ? home : home + "/" + directory,
                expanded(body.text("stdout"), home),
                expanded(body.text("stderr"), home),
                body.pairs("environment"),
                body.count("checkpoint"),
                body.text("signal").isEmpty()
                        ? 0
                        : Signal.parse(body.text("signal")).number(),
                "",
                inputs(body, home));
        Submission.Builder job = Submission.of(program)
                .name(body.text("name"))
                .project(body.text("project"))
                .queue(body.text("queue"))
                .alternatives(Alternatives.parse(List.of(), body.texts("resources"), notices))
                .filter(Filter.parse(body.text("property")))
                .types(body.texts("type"))
                .array(array(body))
                .held(body.flag("hold"))
                .origin("POST " + call.path(), call.header("Idempotency-Key"));
        body.texts("after").forEach(id -> job.after(Call.number("after", id, 1, Long.MAX_VALUE), false));
        body.texts("after_ok").forEach(id -> job.after(Call.number("after_ok", id, 1, Long.MAX_VALUE), true));
        if (!body.text("reservation").isEmpty()) {
            job.reservedFor(Math.max(1, Call.time(body.text("reservation"), call.caller(), service.now())));
        }
        return job.build();
    }

    private static Inputs inputs(Fields body, String home) {
        return Inputs.checked(
                new TreeMap<>(body.pairs("input"))
                        .entrySet().stream()
                                .map(input -> new Input(input.getKey(), expanded(input.getValue(), home)))
                                .toList(),
                body.texts("shards").stream().map(path -> expanded(path, home)).toList());
    }

    private static String expanded(String path, String home) {
        return HOME.matcher(path).replaceFirst(Matcher.quoteReplacement(home));
    }

    private static Submission.Array array(Fields body) {
        List<String> parameters = Stream.concat(
                        body.texts("parameters").stream(),
                        body.text("param_file")
                                .lines()
                                .map(String::strip)
                                .filter(line -> !line.isEmpty() && !line.startsWith("#")))
                .toList();
        int size = body.count("array") > 0 || !parameters.isEmpty()
                ? body.count("array")
                : body.texts("shards").size();
        int cap = body.count("array_cap");
        if (!parameters.isEmpty() && size != 0 && size != parameters.size()) {
            throw Refusal.malformed("array asks for " + size + " jobs, but there are parameters for "
                    + parameters.size() + "; leave out array");
        }
        if (parameters.isEmpty() && size == 0 && cap > 0) {
            throw Refusal.malformed("array_cap needs an array; add array or parameters");
        }
        return parameters.isEmpty() ? Submission.Array.of(size, cap) : Submission.Array.of(parameters, cap);
    }
}
