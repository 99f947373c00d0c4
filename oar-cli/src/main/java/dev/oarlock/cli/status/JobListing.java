package dev.oarlock.cli.status;

import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.agent.ResourceFiles;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints chosen jobs in each of oarstat's forms. */
final class JobListing {
    /** Events are fetched for so many jobs at a time. */
    private static final int BATCH = 500;

    private final SchedulerService service;
    private final Session session;
    private final Export export;
    private final ZoneId zone;
    private @Nullable Forecast forecast;

    JobListing(SchedulerService service, Session session, Export export) {
        this.service = service;
        this.session = session;
        this.export = export;
        this.zone = session.invocation().zone();
    }

    /** A forecast may take work, so only a job that has not started asks for one. */
    JobView view(JobRecord job) {
        boolean waits = job.run() == null && !job.state().isEnded();
        if (waits && forecast == null) {
            forecast = service.jobs().forecast();
        }
        return new JobView(
                job,
                service.state().nodes(),
                waits && forecast != null ? forecast.predictions().get(job.id()) : null,
                service.utilisation());
    }

    /** With no job there is no header either. */
    CompletableFuture<Integer> brief(List<JobRecord> jobs, OarstatTable table, boolean compact) {
        if (export.isWanted()) {
            return export.print(session, jobs.stream().map(job -> Map.entry(job.id(), JobJson.brief(view(job)))));
        }
        if (!jobs.isEmpty()) {
            session.print(table.header());
        }
        if (!compact) {
            return Listing.print(session, jobs.stream().map(job -> table.line(Long.toString(job.id()), view(job))));
        }
        Map<Long, List<JobRecord>> arrays = jobs.stream()
                .collect(Collectors.groupingBy(job -> job.member().array(), LinkedHashMap::new, Collectors.toList()));
        return Listing.print(session, arrays.values().stream().map(members -> {
            JobRecord first = members.get(0);
            return table.line(
                    first.spec().isArray()
                            ? members.size() + "@" + first.member().array()
                            : Long.toString(first.id()),
                    view(first));
        }));
    }

    CompletableFuture<Integer> full(List<JobRecord> jobs) {
        return export.isWanted()
                ? export.print(
                        session, detailed(jobs, (job, detail) -> Map.entry(job.id(), JobJson.full(view(job), detail))))
                : Listing.print(session, detailed(jobs, (job, detail) -> JobText.of(view(job), detail, zone)));
    }

    CompletableFuture<Integer> states(List<JobRecord> jobs) {
        return export.isWanted()
                ? export.print(
                        session,
                        jobs.stream().map(job -> Map.entry(job.id(), job.state().text())))
                : Listing.print(
                        session,
                        jobs.stream().map(job -> job.id() + ": " + job.state().text() + "\n"));
    }

    CompletableFuture<Integer> events(List<JobRecord> jobs) {
        return export.isWanted()
                ? export.print(
                        session,
                        detailed(
                                jobs,
                                (job, detail) -> Map.entry(
                                        job.id(),
                                        detail.events().stream()
                                                .map(Event::inOarsKeys)
                                                .toList())))
                : Listing.print(
                        session,
                        detailed(
                                jobs,
                                (job, detail) -> detail.events().stream()
                                        .map(event -> JobText.event(event, zone))
                                        .collect(Collectors.joining())));
    }

    CompletableFuture<Integer> properties(List<JobRecord> jobs) {
        return Listing.print(
                session,
                jobs.stream().map(job -> ResourceFiles.properties(view(job).hosts())));
    }

    CompletableFuture<Integer> why(JobRecord job) {
        Optional<Explanation> waiting = service.jobs().explain(job.id());
        // It may have started since it was read.
        JobView view = view(waiting.isPresent() ? job : service.jobs().require(job.id()));
        String text = waiting.map(explanation -> explanation.text(zone, service.now()))
                .orElseGet(() -> whyNotWaiting(view))
                .stripTrailing();
        if (export.isWanted()) {
            Map<String, @Nullable Object> keys = JobJson.brief(view);
            keys.put("scheduledStart", view.scheduledStart());
            keys.put("likelyStart", waiting.flatMap(Explanation::likelyStart).orElse(null));
            keys.put("explanation", text);
            return export.print(session, Stream.of(Map.entry(job.id(), keys)));
        }
        session.println("Job " + job.id() + " is " + view.job().state().text() + ".\n" + text);
        return RelayCommand.exit(0);
    }

    private String whyNotWaiting(JobView view) {
        Ending ending = view.job().ending();
        return Printable.line(
                ending != null
                        ? "It ended at " + Dates.text(ending.time(), zone) + ": " + ending.summary() + "."
                        : "It started at "
                                + Dates.text(view.job().requireRun().timing().start(), zone) + " on "
                                + String.join(", ", view.hostNames()) + ".");
    }

    private <T> Stream<T> detailed(List<JobRecord> jobs, BiFunction<JobRecord, JobDetail, T> shown) {
        Caller caller = service.caller(session.user(), zone);
        return IntStream.iterate(0, start -> start < jobs.size(), start -> start + BATCH)
                .mapToObj(start -> jobs.subList(start, Math.min(jobs.size(), start + BATCH)))
                .flatMap(batch -> {
                    Map<Long, List<Event>> events = service.history()
                            .events(batch.stream().map(JobRecord::id).toList());
                    return batch.stream()
                            .map(job -> shown.apply(
                                    job,
                                    new JobDetail(
                                            caller.administrator() || caller.owns(job)
                                                    ? job.spec().commandLine()
                                                    : "",
                                            events.getOrDefault(job.id(), List.of()).stream()
                                                    .filter(event -> event.type() != null)
                                                    .toList())));
                });
    }
}
