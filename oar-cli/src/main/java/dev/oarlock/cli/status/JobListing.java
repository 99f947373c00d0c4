package dev.oarlock.cli.status;

import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.agent.ResourceFiles;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.JobQueries;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.EventView;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints chosen jobs in each of oarstat's forms. */
record JobListing(SchedulerService service, Session session, Export export, ZoneId zone) {

    /** With no job there is no header either. */
    CompletableFuture<Integer> brief(List<JobView> jobs, OarstatTable table, boolean compact) {
        if (export.isWanted()) {
            return export.print(
                    session, jobs.stream().map(job -> Map.entry(job.id(), JobJson.BRIEF.of(job, reader()))));
        }
        if (!jobs.isEmpty()) {
            session.print(table.header());
        }
        if (!compact) {
            return Listing.print(
                    session,
                    jobs.stream()
                            .map(job -> table.line(
                                    Long.toString(job.id()), job, table.showsReasons() ? job.reason() : null)));
        }
        Map<Long, List<JobView>> arrays = jobs.stream()
                .collect(Collectors.groupingBy(job -> job.arrayId(), LinkedHashMap::new, Collectors.toList()));
        return Listing.print(session, arrays.values().stream().map(members -> compactLine(table, members)));
    }

    /** An array shows as its first job that has not ended, or else its first that has failed. */
    private String compactLine(OarstatTable table, List<JobView> members) {
        List<JobView> latest = members.stream().anyMatch(job -> !job.isReplaced())
                ? members.stream().filter(job -> !job.isReplaced()).toList()
                : members;
        JobView shown = Collections.min(
                latest,
                Comparator.comparing((JobView job) -> job.state().isEnded()).thenComparing(job -> !job.hasFailed()));
        if (!shown.isInArray()) {
            return table.line(Long.toString(shown.id()), shown, shown.reason());
        }
        String why = shown.state() == JobState.WAITING && shown.reason() != null ? "; " + shown.reason() : "";
        return table.line(
                latest.size() + "@" + shown.arrayId(),
                shown,
                service.jobs().countsOf(shown.arrayId()).text() + why);
    }

    CompletableFuture<Integer> full(List<JobView> jobs) {
        Caller reader = service.caller(session.user(), zone);
        return print(
                jobs,
                (job, events) -> JobJson.full(job, events, reader),
                (job, events) -> JobText.of(job, events, reader));
    }

    CompletableFuture<Integer> states(List<JobView> jobs) {
        return export.printOr(
                session,
                jobs.stream().map(job -> Map.entry(job.id(), job.state().text())),
                jobs.stream().map(job -> job.id() + ": " + job.state().text() + "\n"));
    }

    CompletableFuture<Integer> events(List<JobView> jobs) {
        return print(
                jobs,
                (job, events) -> events.stream().map(EventView::inOarsKeys).toList(),
                (job, events) ->
                        events.stream().map(event -> JobText.event(event, zone)).collect(Collectors.joining()));
    }

    private CompletableFuture<Integer> print(
            List<JobView> jobs,
            BiFunction<JobView, List<EventView>, Object> json,
            BiFunction<JobView, List<EventView>, String> text) {
        JobQueries queries = service.jobs();
        return export.printOr(
                session,
                queries.withOarEvents(jobs, (job, events) -> Map.entry(job.id(), json.apply(job, events))),
                queries.withOarEvents(jobs, text));
    }

    CompletableFuture<Integer> properties(List<JobView> jobs) {
        return Listing.print(session, jobs.stream().map(job -> ResourceFiles.properties(job.hosts())));
    }

    CompletableFuture<Integer> why(long id) {
        JobView earlier = service.jobs().require(id);
        Optional<Explanation> waiting = service.jobs().explain(id);
        // It may have started since it was read.
        JobView job = waiting.isPresent() ? earlier : service.jobs().require(id);
        String text = waiting.map(explanation -> explanation.text(zone, service.now()))
                .orElseGet(() -> whyNotWaiting(job))
                .stripTrailing();
        if (export.isWanted()) {
            Map<String, @Nullable Object> keys = JobJson.BRIEF.of(job, reader());
            keys.put("scheduledStart", job.scheduledStart());
            keys.put("likelyStart", waiting.flatMap(Explanation::likelyStart).orElse(null));
            keys.put("explanation", text);
            return export.print(session, Stream.of(Map.entry(job.id(), keys)));
        }
        session.println("Job " + job.id() + " is " + job.state().text() + ".\n" + text);
        return RelayCommand.exit(0);
    }

    private String whyNotWaiting(JobView job) {
        return Printable.line(job.outcome()
                .map(end -> "It ended at " + Dates.text(end.time(), zone) + ": " + end.summary() + ".")
                .orElseGet(() -> "It started at " + Dates.text(Objects.requireNonNull(job.startTime()), zone) + " on "
                        + String.join(", ", job.hostNames()) + "."
                        + (job.isDemoted()
                                ? " It runs as best effort, since its budget did not cover it, and goes back to the queue if it is preempted."
                                : "")));
    }

    private Caller reader() {
        return service.caller(session.user(), zone);
    }
}
