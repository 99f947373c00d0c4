package dev.oarlock.cli.status;

import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.SiteEvent;
import dev.oarlock.server.state.State;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.Resource;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The jobs that ran, run or are planned within a span of time. */
final class GanttListing {
    private static final int WIDTH = 40;

    /** A job that has not started has hosts, and no resources yet: cores get their numbers at the start. */
    record Bar(JobView view, long start, long stop, List<String> hosts, List<Long> resources) {}

    private final SchedulerService service;
    private final Session session;
    private final long from;
    private final long to;

    GanttListing(SchedulerService service, Session session, String typed) {
        Dates.Span span = Dates.parseSpan(typed, session.invocation().zone(), service.now());
        this.service = service;
        this.session = session;
        this.from = span.start();
        this.to = span.end()
                .orElseThrow(() ->
                        Refusal.malformed("--gantt needs two dates, as in \"2031-03-07 08:00,2031-03-08 08:00\""));
    }

    CompletableFuture<Integer> print(JobListing listing, Predicate<JobRecord> wanted, Export export) {
        // In this order, a job that ends meanwhile is read twice and not missed.
        SortedMap<Long, JobRecord> jobs = new TreeMap<>();
        service.jobs().unfinished().forEach(job -> jobs.put(job.id(), job));
        service.history().ranBetween(from, to).forEach(job -> jobs.put(job.id(), job));
        List<Bar> bars = jobs.values().stream()
                .filter(wanted)
                .flatMap(job -> bar(listing.view(job)).stream())
                .filter(bar -> bar.start() <= to && bar.stop() >= from)
                .toList();
        return export.isWanted() ? export.print(session, chart(bars)) : Listing.print(session, lines(bars));
    }

    private static Optional<Bar> bar(JobView view) {
        JobRecord job = view.job();
        Run run = job.run();
        if (run != null) {
            return Optional.of(new Bar(
                    view,
                    run.timing().start(),
                    Objects.requireNonNullElse(job.stopTime(), run.timing().end()),
                    view.hostNames(),
                    view.resourceIds()));
        }
        return Optional.ofNullable(view.scheduledStart())
                .map(start -> new Bar(view, start, start + view.plannedWalltime(), view.plannedHosts(), List.of()));
    }

    private Stream<Map.Entry<String, Object>> chart(List<Bar> bars) {
        State state = service.state();
        Map<Long, Object> jobs = new LinkedHashMap<>();
        bars.forEach(bar -> jobs.put(bar.view().job().id(), JobJson.bar(bar)));
        List<Resource> resources = state.nodes().all().stream()
                .flatMap(node -> Resource.of(node, state).stream())
                .toList();
        Map<Integer, List<List<Object>>> outages = outages();
        Map<Long, Object> dead = new LinkedHashMap<>();
        resources.stream()
                .filter(core -> outages.containsKey(core.node().id()))
                .forEach(core ->
                        dead.put(core.id(), outages.getOrDefault(core.node().id(), List.of())));
        return Stream.of(
                Map.entry("jobs", jobs),
                Map.entry("resources", resources.stream().map(Resource::columns).toList()),
                Map.entry("dead_resources", dead));
    }

    /** For each node, its spells in another state than Alive, each as start, stop and state. */
    private Map<Integer, List<List<Object>>> outages() {
        Map<Integer, List<List<Object>>> outages = new HashMap<>();
        BiConsumer<SiteEvent, Long> close = (began, end) -> {
            if (!"Alive".equals(began.state()) && began.time() <= to && end > Math.max(from, began.time())) {
                outages.computeIfAbsent(began.node(), node -> new ArrayList<>())
                        .add(List.of(began.time(), end, began.state()));
            }
        };
        Map<Integer, SiteEvent> open = new HashMap<>();
        for (SiteEvent event : service.history().siteEvents(0)) {
            SiteEvent before = event.state() == null ? null : open.put(event.node(), event);
            if (before != null) {
                close.accept(before, event.time());
            }
        }
        open.values().forEach(last -> close.accept(last, to));
        return outages;
    }

    private Stream<String> lines(List<Bar> bars) {
        ZoneId zone = session.invocation().zone();
        String layout = "%-9s %s %-8s %-19s %-19s %-" + (WIDTH + 2) + "s %s";
        return Stream.concat(
                        bars.isEmpty()
                                ? Stream.empty()
                                : Stream.of(String.format(
                                        Locale.ROOT,
                                        layout,
                                        "Job id",
                                        "S",
                                        "User",
                                        "Start",
                                        "End",
                                        "# ran or runs, - is planned",
                                        "Hosts")),
                        bars.stream()
                                .sorted(Comparator.comparingLong(Bar::start))
                                .map(bar -> String.format(
                                        Locale.ROOT,
                                        layout,
                                        bar.view().job().id(),
                                        bar.view().job().state().letter(),
                                        bar.view().job().user(),
                                        Dates.text(bar.start(), zone),
                                        Dates.text(bar.stop(), zone),
                                        drawn(bar),
                                        String.join("+", bar.hosts()))))
                .map(line -> Printable.line(line) + "\n");
    }

    private String drawn(Bar bar) {
        int first = column(bar.start());
        int last = Math.max(first, column(bar.stop() - 1));
        return "|" + " ".repeat(first) + (bar.view().job().run() == null ? "-" : "#").repeat(last - first + 1)
                + " ".repeat(WIDTH - 1 - last) + "|";
    }

    private int column(long time) {
        return (int) Math.max(0, Math.min(WIDTH - 1, (time - from) * WIDTH / (to - from)));
    }
}
