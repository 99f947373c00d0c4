package dev.oarlock.server.web;

import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * An HTTP method and path, and the code that answers them.
 *
 * @param path with {id} for a job's id, and {path} for all that follows
 * @param parameters the names that its query may have
 */
record Route(String method, String path, Set<String> parameters, boolean needsToken, Function<HttpCall, Reply> answer) {

    static Route get(String path, Function<HttpCall, Reply> answer, String... parameters) {
        return new Route("GET", path, Set.of(parameters), true, answer);
    }

    static Route change(String method, String path, Function<HttpCall, Reply> answer, String... parameters) {
        return new Route(method, path, Set.of(parameters), true, answer);
    }

    Route open() {
        return new Route(method, path, parameters, false, answer);
    }

    Pattern pattern() {
        return Pattern.compile(
                path.replace(".", "\\.").replace("{id}", "(\\d{1,18})").replace("{path}", ".*") + "/?");
    }
}
