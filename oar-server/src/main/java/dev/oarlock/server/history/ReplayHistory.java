package dev.oarlock.server.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.replay.HistoryFormat;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.admission.Memberships;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.PlannerInput;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.store.JobHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cluster and its ended jobs, as a replay needs them. */
public final class ReplayHistory {
    private static final int PAGE = 2000;

    private final Controller controller;
    private final JobHistory tables;

    public ReplayHistory(Controller controller, JobHistory tables) {
        this.controller = controller;
        this.tables = tables;
    }

    public Setup setup() {
        return Setup.of(controller.committed().snapshot().site());
    }

    /** The first line of the history format. It has users' groups, so that a site file which names some can be tried anywhere. It blocks. */
    public String header(Memberships memberships) {
        Set<String> users = new TreeSet<>();
        controller.committed().state().usage().forEach((account, used) -> users.add(account.user()));
        Setup setup = setup();
        return line(HistoryFormat.Header.of(
                setup.withEntitlements(setup.entitlements().withGroups(memberships.ofAll(users)))));
    }

    /** The lines for the jobs submitted in {@code [since, until)}. Each page is read when it is wanted. */
    public Stream<String> pages(long since, long until) {
        return entries(since, until)
                .map(page -> page.stream().map(ReplayHistory::line).collect(Collectors.joining()));
    }

    /** Those of the same jobs that a replay runs, in the order that it needs. */
    public List<TraceJob> submissions(long since, long until) {
        List<TraceJob> jobs = new ArrayList<>();
        Map<String, List<Request>> requests = new HashMap<>();
        entries(since, until).forEachOrdered(page -> {
            for (HistoryFormat.Entry entry : page) {
                if (entry.run() > 0 && !entry.inner()) {
                    TraceJob job = entry.submission(
                            requests.computeIfAbsent(entry.request(), text -> List.of(Request.stored(text))));
                    // A clock that was set back leaves a later job with an earlier time.
                    long last = jobs.isEmpty() ? 0 : jobs.get(jobs.size() - 1).submitTime();
                    jobs.add(
                            job.submitTime() >= last
                                    ? job
                                    : job.moved(entry.id(), last, job.job().parents()));
                }
            }
        });
        return jobs;
    }

    private Stream<List<HistoryFormat.Entry>> entries(long since, long until) {
        return Stream.iterate(
                        tables.ended(since, until, 0, PAGE),
                        page -> !page.isEmpty(),
                        page -> tables.ended(
                                since, until, page.get(page.size() - 1).id(), PAGE))
                .map(page -> page.stream().map(ReplayHistory::entry).toList());
    }

    private static HistoryFormat.Entry entry(JobRecord job) {
        Run run = job.run();
        Request request = job.demand().planned().get(run == null ? 0 : run.alternative());
        long ran = run == null
                ? 0
                : Math.max(1, job.requireEnding().time() - run.timing().start());
        // A job that was extended or suspended held its resources for longer than it first asked.
        long walltime = run == null
                ? request.walltime()
                : Math.max(request.walltime(), run.timing().end() - run.timing().start());
        var planned = PlannerInput.job(job).toBuilder()
                .bestEffort(job.types().besteffort())
                .alternatives(List.of(request.withWalltime(walltime)));
        if (job.demand().isReservation()) {
            planned.notBefore(job.demand().reservedStart());
        }
        return HistoryFormat.Entry.of(
                planned.build(),
                Absence.orZero(job.startTime()),
                Math.min(ran, walltime),
                run != null && run.parent() != null,
                job.demand().isReservation());
    }

    private static String line(Object value) {
        try {
            return Json.snakeCaseWriter().writeValueAsString(value) + "\n";
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }
}
