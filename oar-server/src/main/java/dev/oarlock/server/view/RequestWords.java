package dev.oarlock.server.view;

import dev.oarlock.core.text.Dates;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobSpec;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Spells an admitted request out in the options of oarsub. */
public final class RequestWords {
    private RequestWords() {}

    public static List<String> of(JobSpec spec, ZoneId zone) {
        JobDemand demand = spec.demand();
        List<String> words = new ArrayList<>();
        demand.planned().forEach(request -> words.addAll(List.of("-l", request.text())));
        words.addAll(List.of("-q", demand.queue(), "--project", spec.project()));
        demand.types().texts().forEach(type -> words.addAll(List.of("-t", type)));
        demand.dependencies()
                .forEach(on -> words.addAll(List.of(optionFor(on.milestone()), Long.toString(on.parent()))));
        if (spec.isArray()) {
            words.addAll(List.of(
                    "--array",
                    spec.arrayIndices() == null
                            ? Integer.toString(spec.jobCount())
                            : spec.arrayIndices().text()));
        }
        JobProgram program = spec.program();
        BiConsumer<String, @Nullable Object> option = (name, value) ->
                Optional.ofNullable(value).ifPresent(given -> words.addAll(List.of(name, given.toString())));
        option.accept("--array-cap", demand.arrayCap());
        option.accept("-r", demand.isReservation() ? Dates.text(demand.reservedStart(), zone) : null);
        option.accept("-n", spec.name());
        option.accept("--checkpoint", program.checkpointSeconds());
        option.accept("--signal", program.checkpoints() ? program.signal().name() : null);
        program.inputs().common().forEach(input -> option.accept("--input", input.name() + "=" + input.path()));
        option.accept("-O", program.stdout());
        option.accept("-E", program.stderr());
        option.accept("--notify", program.notification());
        option.accept("-d", program.directory());
        words.add(program.command());
        return words;
    }

    private static String optionFor(Dependency.Milestone milestone) {
        return switch (milestone) {
            case START -> "--after-start";
            case END -> "-a";
            case SUCCESS -> "--after-ok";
            case FAILURE -> "--after-failure";
        };
    }
}
