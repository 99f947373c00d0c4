package dev.oarlock.server.service;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.fairness.RecentUse;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.forecast.StartEstimator;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.results.ArrayCounts;
import dev.oarlock.server.results.UsageCurves;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.EndedAllocations;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.JobPage;
import dev.oarlock.server.store.JobSearch;
import dev.oarlock.server.store.TextSearch;
import dev.oarlock.server.store.UsageTables;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.EventView;
import dev.oarlock.server.view.GanttView;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.JobViews;
import dev.oarlock.server.view.SearchTerms;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads jobs, and lists them by id unless it says otherwise. Unfinished ones come from the last commit's state, so they
 * cost the same however long the history is.
 */
public final class JobQueries {
    /** Events are fetched for so many jobs at a time. */
    private static final int BATCH = 500;

    private final Controller controller;
    private final Planner planner;
    private final Database database;
    private final JobHistory history;
    private final StartEstimator estimator;
    private final JobViews.Sources sources;

    /** Which jobs to search for. An empty text, like an array of 0, selects any. */
    public record Criteria(Set<JobState> states, String user, String project, String queue, long array) {}

    JobQueries(
            Controller controller,
            Planner planner,
            Database database,
            StartEstimator estimator,
            JobViews.Sources sources) {
        this.controller = controller;
        this.planner = planner;
        this.database = database;
        this.history = new JobHistory(database);
        this.estimator = estimator;
        this.sources = sources;
    }

    List<JobView> views(List<JobRecord> jobs) {
        return jobs.stream().map(new JobViews(sources)::of).toList();
    }

    public List<JobView> unfinished() {
        return views(live().all());
    }

    /** The jobs that a restore has put on hold, and that no node knows to have run. Refuses while a node has not said what it knows. */
    public List<JobView> heldByRestore() {
        List<String> silent = controller.committed().state().nodes().all().stream()
                .filter(node -> node.status().mode() == NodeStatus.Mode.ALIVE
                        && !node.status().connected()
                        && !node.status().asleep())
                .map(NodeRow::name)
                .toList();
        if (!silent.isEmpty()) {
            throw Refusal.wrongState(
                    silent.size() + " node(s), such as " + silent.get(0)
                            + ", have not said what they ran after the backup; wait for their agents, have them declared Absent, or name the jobs");
        }
        return unfinished().stream().filter(JobView::isHeldByRestore).toList();
    }

    /** Unfinished jobs in the order in which they started, and then in which they are expected to. */
    public List<JobView> inTurn(Predicate<JobView> wanted) {
        record QueuePosition(JobView job, boolean waits, long start) {}
        return unfinished().stream()
                .filter(wanted)
                .map(job -> new QueuePosition(
                        job, !job.hasStarted(), Objects.requireNonNullElse(job.scheduledStart(), Long.MAX_VALUE)))
                .sorted(Comparator.comparing(QueuePosition::waits).thenComparingLong(QueuePosition::start))
                .map(QueuePosition::job)
                .toList();
    }

    /** The ids of the ended jobs that a search finds, the last to end first. */
    public List<Long> endedMatching(SearchTerms search) {
        return new TextSearch(database, search.words()).ended();
    }

    public OwnWork ownWork() {
        return new OwnWork(this, database);
    }

    /** In any state. Unknown ids are left out. */
    public List<JobView> find(Collection<Long> ids) {
        return views(records(ids));
    }

    JobView view(JobRecord job) {
        return new JobViews(sources).of(job);
    }

    public JobView require(long id) {
        return view(record(id));
    }

    /** With the copies that took the place of its jobs. */
    public List<JobView> array(long id) {
        return views(history.array(id));
    }

    /** The latest try of one job of an array. */
    public Optional<JobView> member(long array, int index) {
        return views(history.member(array, index)).stream()
                .filter(job -> job.isInArray() && !job.isReplaced())
                .findFirst();
    }

    /** As {@link JobHistory#endedWithin}, in no order. */
    public List<Long> endedWithin(long from, long to, String user, String name) {
        return history.endedWithin(from, to, user, name);
    }

    /** The jobs that satisfy a typed condition on the columns of OAR's {@code jobs}. */
    public List<JobView> where(String condition, Caller reader, boolean finishedToo) {
        return find(history.matching(
                JobSearch.condition(condition, date -> Dates.parsePast(date, reader.zone(), controller.now())),
                reader,
                finishedToo));
    }

    /** The last so many jobs to end, from a time on. An empty user stands for any. */
    public List<JobView> endedSince(long time, String user, boolean failedOnly, int limit) {
        return views(history.endedSince(time, user, failedOnly, limit));
    }

    public ArrayCounts countsOf(long array) {
        return history.countsOf(array);
    }

    /** At most so many, from the one after an id on. */
    public List<JobView> search(Criteria wanted, long after, int limit) {
        JobPage page = new JobPage(
                wanted.states(), wanted.user(), wanted.project(), wanted.queue(), wanted.array(), after, limit);
        return views(
                page.wantsEndedJobs()
                        ? history.search(page)
                        : live().all().stream()
                                .filter(page::matches)
                                .limit(limit)
                                .toList());
    }

    /** The unfinished jobs, and the ended ones that ran at some time within a span. */
    public List<JobView> unfinishedOrRanBetween(long from, long to) {
        // In this order, a job that ends meanwhile is read twice and not missed.
        SortedMap<Long, JobRecord> jobs = new TreeMap<>();
        live().all().forEach(job -> jobs.put(job.id(), job));
        history.ranBetween(from, to).forEach(job -> jobs.put(job.id(), job));
        return views(List.copyOf(jobs.values()));
    }

    /** Oldest first. */
    public List<EventView> events(long id) {
        return history.events(List.of(id)).getOrDefault(id, List.of()).stream()
                .map(EventView::of)
                .toList();
    }

    /** Describes each job, given those of its events that OAR has a type for. They are read as the stream is. */
    public <T> Stream<T> withOarEvents(List<JobView> jobs, BiFunction<JobView, List<EventView>, T> describe) {
        return IntStream.iterate(0, start -> start < jobs.size(), start -> start + BATCH)
                .mapToObj(start -> jobs.subList(start, Math.min(jobs.size(), start + BATCH)))
                .flatMap(batch -> {
                    Map<Long, List<Event>> events =
                            history.events(batch.stream().map(JobView::id).toList());
                    return batch.stream()
                            .map(job -> describe.apply(job, oarEvents(events.getOrDefault(job.id(), List.of()))));
                });
    }

    private static List<EventView> oarEvents(List<Event> events) {
        return events.stream()
                .filter(event -> event.type() != null)
                .map(EventView::of)
                .toList();
    }

    public UsageCurves usageCurves(long id) {
        Run run = record(id).run();
        return run == null ? UsageCurves.of(List.of()) : new UsageTables(database).curves(run.uuid());
    }

    /** A reason and a predicted start for each job that has not started. */
    public Forecast forecast() {
        return sources.forecast().get();
    }

    public RecentUse recentUse() {
        return planner.recentUse(controller.committed().snapshot(), controller.now());
    }

    /** Empty unless the job waits, is on hold or is reserved. */
    public Optional<Explanation> explain(long id) {
        Snapshot snapshot = controller.committed().snapshot();
        long now = controller.now();
        return planner.explain(snapshot, now, id).map(why -> estimator.complete(why, snapshot, now));
    }

    /** Reads what ended from the tables, and the rest from the state and the forecast. */
    GanttView gantt(ClusterView cluster, long from, long to) {
        // In this order, a job that ends meanwhile is read twice and not missed.
        long now = controller.now();
        List<GanttView.Bar> live = unfinished().stream()
                .flatMap(job -> GanttView.bar(job, now).stream())
                .filter(bar -> bar.start() <= to && bar.end() >= from)
                .toList();
        List<GanttView.Bar> ended = EndedAllocations.latest(database, from, to, GanttView.MOST_BARS).stream()
                .map(this::bar)
                .toList();
        return GanttView.of(live, ended, cluster, to);
    }

    private GanttView.Bar bar(List<EndedAllocations.Held> rows) {
        EndedAllocations.Held job = rows.get(0);
        List<Allocation.Part> held =
                rows.stream().flatMap(EndedAllocations.Held::part).toList();
        return new GanttView.Bar(
                job.job(),
                job.succeeded() ? "done" : "failed",
                job.userName(),
                Absence.orEmpty(job.name()),
                job.startedAt(),
                job.stoppedAt(),
                GanttView.parts(held, sources.nodes().get()));
    }

    JobRecord record(long id) {
        return records(List.of(id)).stream().findFirst().orElseThrow(() -> unknown(id));
    }

    static Refusal unknown(long id) {
        return Refusal.notFound("there is no job " + id + "; oarstat lists the jobs");
    }

    private List<JobRecord> records(Collection<Long> ids) {
        Jobs live = live();
        SortedMap<Long, JobRecord> found = new TreeMap<>();
        List<Long> others = new ArrayList<>();
        ids.forEach(id -> live.get(id).ifPresentOrElse(job -> found.put(id, job), () -> others.add(id)));
        history.jobs(others).forEach(job -> found.put(job.id(), job));
        return List.copyOf(found.values());
    }

    private Jobs live() {
        return controller.committed().state().jobs();
    }
}
