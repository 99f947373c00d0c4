package dev.oarlock.server.web;

import com.sun.net.httpserver.HttpExchange;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a request's route and its caller, and turns whatever goes wrong into a status and a cause. */
final class HttpRouter {
    private static final Logger LOG = LoggerFactory.getLogger(HttpRouter.class);

    private static final int DIGITS_OF_A_SMALL_BODY = 5;

    private final Map<String, Object> largeBodies = new ConcurrentHashMap<>();
    private final SchedulerService service;

    private final Map<Route, Pattern> routes = new LinkedHashMap<>();

    HttpRouter(SchedulerService service, List<Route> all) {
        this.service = service;

        all.forEach(route -> routes.put(route, route.pattern()));
    }

    Set<Route> routes() {
        return routes.keySet();
    }

    Reply answer(HttpExchange exchange) {
        try {
            return route(exchange);
        } catch (HttpFailure failure) {
            return failure.reply();
        } catch (Refusal refusal) {
            return HttpFailure.of(refusal).reply();
        } catch (RuntimeException e) {
            if (SchedulerService.isDatabaseFailure(e)) {
                LOG.warn("A request could not read the database: {}", e.toString());
                return new HttpFailure(503, "the database does not answer; try again").reply();
            }
            LOG.error("A request failed", e);
            return new HttpFailure(500, "internal error; the server's log has the details").reply();
        }
    }

    private Reply route(HttpExchange exchange) {
        String path = Absence.orEmpty(exchange.getRequestURI().getPath()).replaceAll("/{2,}", "/");
        String method = exchange.getRequestMethod().equals("HEAD") ? "GET" : exchange.getRequestMethod();
        Set<String> allowed = new TreeSet<>();
        for (Map.Entry<Route, Pattern> candidate : routes.entrySet()) {
            Route route = candidate.getKey();
            Matcher match = candidate.getValue().matcher(path);
            if (match.matches()) {
                if (route.method().equals(method)) {
                    return answer(route, new HttpCall(exchange, route, match, HttpCaller.of(exchange, route, service)));
                }
                allowed.add(route.method());
            }
        }
        if (!allowed.isEmpty()) {
            return new HttpFailure(405, Excerpt.of(path) + " takes " + String.join(" or ", allowed))
                    .reply()
                    .with("Allow", String.join(", ", allowed));
        }
        Optional<Reply> file = method.equals("GET") ? StaticFiles.find(path) : Optional.empty();
        return file.orElseThrow(() -> new HttpFailure(
                404, "there is nothing at " + Excerpt.of(path) + "; /api/v1/openapi.json lists the routes"));
    }

    /** A user's large bodies are read one at a time, so that they cannot fill the heap. */
    private Reply answer(Route route, HttpCall call) {
        if (!call.hasToken()
                || (call.header("Transfer-Encoding").isEmpty()
                        && call.header("Content-Length").length() <= DIGITS_OF_A_SMALL_BODY)) {
            return route.answer().apply(call);
        }
        synchronized (largeBodies.computeIfAbsent(call.caller().user(), user -> new Object())) {
            return route.answer().apply(call);
        }
    }
}
