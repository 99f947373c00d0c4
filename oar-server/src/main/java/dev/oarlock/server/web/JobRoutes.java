package dev.oarlock.server.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.service.JobControl;
import dev.oarlock.server.service.JobQueries;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.service.Submissions;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.SearchTerms;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes under /api/v1/jobs, and the queue. */
record JobRoutes(SchedulerService service) {
    private static final String JOBS = "/api/v1/jobs";
    private static final int USUAL_PAGE = 100;
    private static final int LONGEST_PAGE = 1000;

    /** The path of the next page is null on the last. */
    record Page(List<ObjectNode> items, @Nullable String next) {}

    record NewJobs(long id, List<Long> ids, List<String> notices) {}

    private interface JobChange {
        CompletableFuture<List<JobControl.Result>> on(Caller caller, List<Long> ids);
    }

    List<Route> routes() {
        JobControl control = service.control();
        String job = JOBS + "/{id}";
        return List.of(
                Route.get(JOBS, this::list, "state", "user", "project", "queue", "array", "after", "limit"),
                Route.change("POST", JOBS, this::submit, "dry_run"),
                Route.get(job, call -> detail(call.id(), inZone(call)), "zone"),
                Route.change("DELETE", job, call -> act(call, control::delete)),
                Route.change(
                        "POST", job + "/hold", call -> act(call, (caller, ids) -> control.hold(caller, ids, false))),
                Route.change("POST", job + "/resume", call -> act(call, control::resume)),
                Route.change("POST", job + "/checkpoint", call -> act(call, control::checkpoint)),
                Route.change("POST", job + "/signal", this::signal),
                Route.get(job + "/usage", call -> Reply.json(service.jobs().usageCurves(call.id()))),
                Route.get("/api/v1/queue", this::queue, "show", "search", "offset", "limit"));
    }

    private Reply list(HttpCall call) {
        int limit = (int) call.number("limit", USUAL_PAGE, 1, LONGEST_PAGE);
        JobQueries.Criteria wanted = new JobQueries.Criteria(
                states(call.text("state")),
                call.text("user"),
                call.text("project"),
                call.text("queue"),
                call.number("array", 0, 1, Long.MAX_VALUE));
        List<JobView> found = service.jobs().search(wanted, call.number("after", 0, 0, Long.MAX_VALUE), limit + 1);
        return Reply.json(new Page(
                found.stream()
                        .limit(limit)
                        .map(job -> RestJson.job(job, call.caller()))
                        .toList(),
                found.size() > limit ? call.link("after", found.get(limit - 1).id()) : null));
    }

    static Set<JobState> states(String typed) {
        Stream<JobState> all = Stream.of(JobState.values());
        Stream<JobState> wanted = switch (typed.toLowerCase(Locale.ROOT)) {
            case "" -> all.filter(state -> !state.isEnded());
            case "all" -> all;
            default -> Stream.of(typed.split(",", -1)).map(JobState::parse);
        };
        return wanted.collect(Collectors.toSet());
    }

    private Reply queue(HttpCall call) {
        String show = call.choice("show", List.of("all", "running", "waiting", "ended_too"));
        SearchTerms words = new SearchTerms(call.text("search"));
        List<JobView> jobs = service.jobs().inTurn(words.and(job -> switch (show) {
            case "running" -> job.state().holdsResources();
            case "waiting" -> !job.state().holdsResources();
            default -> true;
        }));
        List<Long> ids = Stream.concat(
                        jobs.stream().map(JobView::id),
                        show.equals("ended_too") ? service.jobs().endedMatching(words).stream() : Stream.empty())
                .distinct()
                .toList();
        OffsetPage<Long> page = OffsetPage.of(call, ids, USUAL_PAGE, LONGEST_PAGE);
        List<ObjectNode> items = service.jobs().find(page.items()).stream()
                .sorted(Comparator.comparingInt(job -> page.items().indexOf(job.id())))
                .map(job -> RestJson.job(job, call.caller()))
                .toList();
        return Reply.json(new OffsetPage<>(items, page.total(), page.next()));
    }

    private Reply submit(HttpCall call) {
        List<String> notices = new CopyOnWriteArrayList<>();
        JobRequest job = RestRequest.read(call, service, RestRequest.Dialect.OWN, notices::add);
        if (call.flag("dry_run")) {
            Submissions.DryRun run = HttpCall.await(service.submissions().dryRun(call.caller(), job, notices::add));
            Explanation plan = run.plan();
            return Reply.json(RestJson.object()
                    .put(
                            "expected_at",
                            Absence.unlessZero(plan.prediction().start().orElse(0)))
                    .putPOJO("likely_start", plan.likelyStart().orElse(null))
                    .putPOJO("hosts", plan.hosts())
                    .putPOJO("request", run.request())
                    .put("explanation", plan.text(call.caller().zone(), service.now()))
                    .putPOJO("notices", notices));
        }
        Submitted jobs = HttpCall.await(service.submissions().submit(call.caller(), job, notices::add));
        return Reply.json(201, new NewJobs(jobs.firstJob(), jobs.ids().boxed().toList(), notices))
                .with("Location", JOBS + "/" + jobs.firstJob());
    }

    private static Caller inZone(HttpCall call) {
        Caller caller = call.caller();
        try {
            return call.text("zone").isEmpty()
                    ? caller
                    : new Caller(caller.user(), caller.administrator(), ZoneId.of(call.text("zone")));
        } catch (DateTimeException unknown) {
            throw Refusal.malformed(
                    "there is no time zone " + Excerpt.of(call.text("zone")) + "; give one such as Europe/Paris");
        }
    }

    private Reply detail(long id, Caller caller) {
        JobView job = service.jobs().require(id);
        Optional<Explanation> waiting = service.jobs().explain(id);
        return Reply.json(RestJson.job(job, caller, waiting.flatMap(Explanation::likelyStart))
                .put("directory", job.directory())
                .put("stdout", job.stdout())
                .put("stderr", job.stderr())
                .put("property", job.properties())
                .putPOJO("after", job.dependencies())
                .putPOJO("assigned_gpus", job.gpus())
                .put("memory_mb", job.amounts().memoryMb())
                .put(
                        "explanation",
                        waiting.map(why -> why.text(caller.zone(), service.now()))
                                .orElse(null))
                .putPOJO(
                        "events",
                        service.jobs().events(id).stream().map(RestJson::event).toList()));
    }

    private Reply signal(HttpCall call) {
        Signal signal = Signal.parse(call.body(Set.of("signal")).text("signal"));
        return act(call, (caller, ids) -> service.control().signal(caller, ids, signal, SignalTarget.COMMAND));
    }

    private Reply act(HttpCall call, JobChange action) {
        check(action.on(call.caller(), List.of(call.id())));
        return detail(call.id(), call.caller());
    }

    /** Waits for what became of one job, and throws its refusal. */
    static void check(CompletableFuture<List<JobControl.Result>> answer) {
        Optional<Refusal> refusal = HttpCall.await(answer).get(0).refusal();
        if (refusal.isPresent()) {
            throw refusal.get();
        }
    }
}
