package dev.oarlock.server.web;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.results.UsageTotal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.Overview;
import dev.oarlock.server.view.QueueView;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The routes about the whole cluster. */
record ClusterRoutes(SchedulerService service) {
    private static final long HOUR = 3600;
    private static final int HEALTH_SECONDS = 5;

    /** Today is the date in the accounting time zone. */
    record Summary(long now, String today, Overview.Totals totals, List<QueueView> queues) {}

    List<Route> routes() {
        return List.of(
                Route.get("/health", call -> health()).open(),
                Route.get("/api/v1/cluster", call -> summary()),
                Route.get("/api/v1/nodes", this::nodes, "offset", "limit"),
                Route.get("/api/v1/schedule", this::schedule, "from", "to"),
                Route.get("/api/v1/usage", this::usage, "from", "to", "by"));
    }

    /** Healthy is able to take a job: both the controller and the database answer. */
    private Reply health() {
        service.checkDatabase();
        HttpCall.await(service.ping(), HEALTH_SECONDS);
        return Reply.json(Map.of("status", "ok"));
    }

    private Reply summary() {
        Overview overview = service.overview();
        return Reply.json(new Summary(
                overview.now(),
                LocalDate.ofInstant(
                                Instant.ofEpochSecond(overview.now()),
                                service.accounting().zone())
                        .toString(),
                overview.totals(),
                overview.queues()));
    }

    private Reply nodes(HttpCall call) {
        return Reply.json(
                OffsetPage.of(call, service.overview().nodes(), 1000, 10_000).map(RestJson::node));
    }

    private Reply schedule(HttpCall call) {
        long now = service.now();
        long from = call.time("from", now - 6 * HOUR, now);
        return Reply.json(service.gantt(from, end(call, from, Math.max(from, now) + 24 * HOUR)));
    }

    private Reply usage(HttpCall call) {
        long now = service.now();
        long from = call.time("from", now - 30 * 24 * HOUR, now);
        UsageTotal.By by = UsageTotal.By.valueOf(
                call.choice("by", List.of("user", "project", "queue", "day")).toUpperCase(Locale.ROOT));
        return Reply.json(Map.of(
                "items", service.accounting().totals(by, from, end(call, from, Math.max(from, now) + 1))));
    }

    private long end(HttpCall call, long from, long usual) {
        long to = call.time("to", usual, service.now());
        if (to <= from) {
            throw Refusal.malformed("to must be later than from");
        }
        return to;
    }
}
