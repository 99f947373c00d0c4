package dev.oarlock.core.request;

import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.function.Consumer;

/** Turns a job's {@code -l} values into its alternatives, of which one will run. */
public final class Alternatives {
    private static final int MOST = 64;

    private Alternatives() {}

    /**
     * The command line's values replace the script's, unless they give only a walltime, which then changes only that.
     * There is always one alternative at least, though it may lack groups or a walltime.
     */
    public static List<Request> parse(List<String> script, List<String> commandLine, Consumer<String> notices) {
        List<Request> typed = read(commandLine, notices);
        if (typed.isEmpty()) {
            List<Request> scripted = read(script, notices);
            return scripted.isEmpty() ? List.of(new Request(List.of(), Request.NO_WALLTIME)) : scripted;
        }
        if (script.isEmpty()) {
            return typed;
        }
        if (typed.size() > 1 || !typed.get(0).groups().isEmpty()) {
            notices.accept("-l on the command line replaces the script's");
            return typed;
        }
        notices.accept("the walltime on the command line replaces the script's");
        return withWalltime(read(script, notices), typed.get(0).walltime());
    }

    private static List<Request> read(List<String> values, Consumer<String> notices) {
        if (values.size() > MOST) {
            throw Refusal.limit("the job has more alternatives (-l) than the limit of " + MOST);
        }
        List<Request> requests = values.stream()
                .map(value -> Request.parse(value, notices))
                .distinct()
                .toList();
        List<Request> resources =
                requests.stream().filter(request -> !request.groups().isEmpty()).toList();
        List<Request> walltimes =
                requests.stream().filter(request -> request.groups().isEmpty()).toList();
        if (walltimes.size() == 1 && !resources.isEmpty() && resources.stream().noneMatch(Request::hasWalltime)) {
            List<Request> merged = withWalltime(resources, walltimes.get(0).walltime());
            notices.accept("the separate -l " + walltimes.get(0).text() + " is joined to the request: -l "
                    + merged.get(0).text());
            return merged;
        }
        if (!walltimes.isEmpty() && requests.size() > 1) {
            notices.accept(
                    "each -l is an alternative, so -l " + walltimes.get(0).text()
                            + " may run the job on the default resource; join it to a request with a comma");
        }
        return requests;
    }

    private static List<Request> withWalltime(List<Request> requests, long walltime) {
        return requests.stream()
                .map(request -> request.withWalltime(walltime))
                .distinct()
                .toList();
    }
}
