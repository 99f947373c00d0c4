package dev.oarlock.cli.status;

import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.service.SiteLog;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.Resource;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The jobs that ran, run or are planned within a span of time. */
final class GanttListing {
    private static final int WIDTH = 40;

    /** A job that has not started has hosts, and no resources yet: cores get their numbers at the start. */
    record JobBar(JobView job, long start, long stop) {}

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

    CompletableFuture<Integer> print(Predicate<JobView> wanted, Export export) {
        List<JobBar> bars = service.jobs().unfinishedOrRanBetween(from, to).stream()
                .filter(wanted)
                .flatMap(job -> bar(job).stream())
                .filter(bar -> bar.start() <= to && bar.stop() >= from)
                .toList();
        return export.isWanted() ? export.print(session, chart(bars)) : Listing.print(session, lines(bars));
    }

    private static Optional<JobBar> bar(JobView job) {
        return job.hasStarted()
                ? Optional.ofNullable(job.startTime()).map(start -> new JobBar(job, start, job.endTime()))
                : Optional.ofNullable(job.scheduledStart())
                        .map(start -> new JobBar(job, start, start + job.plannedWalltime()));
    }

    private Stream<Map.Entry<String, Object>> chart(List<JobBar> bars) {

        Map<Long, Object> jobs = new LinkedHashMap<>();
        bars.forEach(bar -> jobs.put(
                bar.job().id(),
                JobJson.bar(
                        bar, service.caller(session.user(), session.invocation().zone()))));
        List<Resource> resources = service.cluster().resources().toList();
        Map<String, List<SiteLog.Outage>> outages = service.log().outages(from, to);
        Map<Long, List<Object>> dead = new LinkedHashMap<>();
        for (Resource core : resources) {
            for (SiteLog.Outage outage : outages.getOrDefault(core.node().name(), List.of())) {
                dead.computeIfAbsent(core.id(), id -> new ArrayList<>())
                        .add(List.of(outage.start(), outage.end(), outage.state()));
            }
        }
        return Stream.of(
                Map.entry("jobs", jobs),
                Map.entry("resources", resources.stream().map(Resource::columns).toList()),
                Map.entry("dead_resources", dead));
    }

    private Stream<String> lines(List<JobBar> bars) {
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
                                .sorted(Comparator.comparingLong(JobBar::start))
                                .map(bar -> String.format(
                                        Locale.ROOT,
                                        layout,
                                        bar.job().id(),
                                        bar.job().state().letter(),
                                        bar.job().user(),
                                        Dates.text(bar.start(), zone),
                                        Dates.text(bar.stop(), zone),
                                        drawn(bar),
                                        String.join("+", bar.job().plannedHosts()))))
                .map(line -> Printable.line(line) + "\n");
    }

    private String drawn(JobBar bar) {
        int first = column(bar.start());
        int last = Math.max(first, column(bar.stop() - 1));
        return "|" + " ".repeat(first) + (bar.job().hasStarted() ? "#" : "-").repeat(last - first + 1)
                + " ".repeat(WIDTH - 1 - last) + "|";
    }

    private int column(long time) {
        return (int) Math.max(0, Math.min(WIDTH - 1, (time - from) * WIDTH / (to - from)));
    }
}
