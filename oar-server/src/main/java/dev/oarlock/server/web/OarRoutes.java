package dev.oarlock.server.web;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.view.EventView;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.OarJobKeys;
import dev.oarlock.server.view.Resource;
import dev.oarlock.wire.relay.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of OAR 2's REST API that CiGri uses, under OAR's own keys. */
record OarRoutes(SchedulerService service) {
    static final String ROOT = "/oarapi";

    private static final Set<String> NOT_THE_JOBS_FAULT = Set.of("NODE_FAILURE", "LAUNCH_ERROR", "SHUTDOWN");
    private static final int PAGE = 500;
    private static final int MOST_IDS = 10_000;
    private static final OarJobKeys JOB_KEYS = new OarJobKeys("""
            id array_id array_index name owner project queue state message type types command launching_directory
            stdout_file stderr_file properties wanted_resources walltime submission_time scheduled_start start_time
            stop_time exit_code resubmit_job_id""");

    List<Route> routes() {
        return List.of(
                Route.get(ROOT, call -> root()).open(),
                Route.change("POST", ROOT + "/jobs", this::submit),
                Route.get(ROOT + "/jobs/details", this::jobs, "ids", "array", "offset", "limit"),
                Route.get(ROOT + "/jobs/{id}", this::job),
                Route.get(ROOT + "/jobs/{id}/details", this::job),
                Route.change("DELETE", ROOT + "/jobs/{id}", this::delete),
                Route.get(ROOT + "/resources/full", this::resources, "offset", "limit"),
                Route.get(ROOT + "/stress_factor", call -> stress()),
                Route.get(ROOT + "/media/{path}", call -> noFiles(), "tail"),
                Route.change("DELETE", ROOT + "/media/{path}", call -> noFiles()));
    }

    private static Map<String, String> link(String relation, String path) {
        return Map.of("rel", relation, "href", path);
    }

    private Reply root() {
        return Reply.json(Map.of(
                "api_timestamp", service.now(),
                "oar_version", Version.LINE,
                "links",
                        List.of(
                                link("self", ROOT),
                                link("collection", ROOT + "/jobs/details"),
                                link("collection", ROOT + "/resources/full"))));
    }

    private Reply submit(HttpCall call) {
        Submitted jobs;
        try {
            jobs = HttpCall.await(service.submissions()
                    .submit(
                            call.caller(),
                            RestRequest.read(call, service, RestRequest.Dialect.OAR, notice -> {}),
                            notice -> {}));
        } catch (Refusal refusal) {
            // CiGri holds a 400 against one campaign, and a status that it does not know against the whole cluster.
            HttpFailure failure = HttpFailure.of(refusal);
            throw Set.of(404, 409, 422).contains(failure.status())
                    ? new HttpFailure(400, refusal.getMessage())
                    : failure;
        }
        return Reply.json(
                201,
                Map.of(
                        "id", jobs.firstJob(),
                        "api_timestamp", service.now(),
                        "links", List.of(link("self", ROOT + "/jobs/" + jobs.firstJob()))));
    }

    private Reply delete(HttpCall call) {
        JobRoutes.check(service.control().delete(call.caller(), List.of(call.id())));
        return Reply.json(
                202, Map.of("id", call.id(), "status", "Delete request registered", "api_timestamp", service.now()));
    }

    private Reply job(HttpCall call) {
        return Reply.json(
                described(List.of(service.jobs().require(call.id())), call).get(0));
    }

    private Reply jobs(HttpCall call) {
        long array = call.number("array", 0, 1, Long.MAX_VALUE);
        List<Long> ids = Stream.of(call.text("ids").split(":", -1))
                .filter(id -> !id.isEmpty())
                .map(id -> HttpCall.number("ids", id, 1, Long.MAX_VALUE))
                .toList();
        if (ids.size() > MOST_IDS) {
            throw Refusal.pastLimit("there are more ids than the limit of " + MOST_IDS + "; lower api_chunk_size");
        }
        List<JobView> jobs = array != 0
                ? service.jobs().array(array)
                : ids.isEmpty() ? service.jobs().unfinished() : service.jobs().find(ids);
        return page(call, jobs, some -> described(some, call));
    }

    private Reply resources(HttpCall call) {
        List<Resource> cores = service.cluster().resources().toList();
        return page(call, cores, some -> some.stream().map(OarRoutes::described).toList());
    }

    private <T> Reply page(HttpCall call, List<T> all, Function<List<T>, List<?>> describe) {
        OffsetPage<T> page = OffsetPage.of(call, all, PAGE, 10_000);
        long offset = OffsetPage.offset(call);
        List<Map<String, String>> links = new ArrayList<>(List.of(link("self", call.link("offset", offset))));
        if (page.next() != null) {
            links.add(link("next", page.next()));
        }
        return Reply.json(Map.of(
                "items", describe.apply(page.items()),
                "total", all.size(),
                "offset", offset,
                "links", links,
                "api_timestamp", service.now()));
    }

    private static Map<String, Object> described(Resource core) {
        Map<String, Object> keys = core.columns();
        keys.put("id", core.id());
        keys.put(
                "jobs",
                core.jobs().stream()
                        .map(id -> Map.of("id", id, "href", ROOT + "/jobs/" + id))
                        .toList());
        return keys;
    }

    /** CiGri finds its tasks by their arguments, and names no user when it asks. */
    private List<?> described(List<JobView> jobs, HttpCall call) {
        return service.jobs()
                .withOarEvents(
                        jobs,
                        (job, events) -> described(
                                job,
                                events,
                                call.isDelegated()
                                        ? new Caller(
                                                job.user(), false, call.caller().zone())
                                        : call.caller()))
                .toList();
    }

    private static Map<String, @Nullable Object> described(JobView job, List<EventView> events, Caller reader) {
        Map<String, @Nullable Object> keys = JOB_KEYS.of(job, reader);
        keys.put(
                "resources",
                job.resourceIds().stream().map(id -> Map.of("id", id)).toList());
        keys.put(
                "nodes",
                job.hostNames().stream()
                        .map(name -> Map.of("network_address", name))
                        .toList());
        keys.put(
                "events",
                events.stream()
                        .flatMap(event -> forCigri(event, job))
                        .map(EventView::inOarsKeys)
                        .toList());
        return keys;
    }

    /** CiGri runs a task again after OAR's event for a lost node, and stops the campaign at an error that it does not know. */
    private static Stream<EventView> forCigri(EventView event, JobView job) {
        return job.state() == JobState.ERROR && NOT_THE_JOBS_FAULT.contains(Absence.orEmpty(event.type()))
                ? Stream.of(
                        event,
                        new EventView(event.id(), event.job(), event.time(), null, "EXTERMINATE", event.description()))
                : Stream.of(event);
    }

    /** From 0.8 on, CiGri sends no more jobs. It is 1 when the scheduler takes two seconds to answer. */
    private Reply stress() {
        long began = System.nanoTime();
        HttpCall.await(service.ping());
        return Reply.json(Map.of("GLOBAL_STRESS", Math.round((System.nanoTime() - began) / 2e7) / 100.0));
    }

    private static Reply noFiles() {
        throw new HttpFailure(404, "this server opens no user's files; read them on a login host");
    }
}
