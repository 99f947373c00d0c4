package dev.oarlock.server.service;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.fairness.RecentUse;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.plan.playout.LikelyStarts;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.forecast.ForecastWorker;
import dev.oarlock.server.forecast.StartEstimator;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.JobPage;
import dev.oarlock.server.store.JobSearch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads jobs. Unfinished ones come from the last commit's state, so they cost the same however long the history is. */
public final class JobQueries {
    private final Controller controller;
    private final Planner planner;
    private final JobHistory history;
    private final ForecastWorker forecaster;
    private final StartEstimator estimator;

    JobQueries(
            Controller controller,
            Planner planner,
            JobHistory history,
            ForecastWorker forecaster,
            StartEstimator estimator) {
        this.controller = controller;
        this.planner = planner;
        this.history = history;
        this.forecaster = forecaster;
        this.estimator = estimator;
    }

    /** By id. */
    public List<JobRecord> unfinished() {
        return controller.view().state().jobs().all();
    }

    /** By id, in any state. Unknown ids are left out. */
    public List<JobRecord> find(Collection<Long> ids) {
        Jobs live = controller.view().state().jobs();
        SortedMap<Long, JobRecord> found = new TreeMap<>();
        List<Long> others = new ArrayList<>();
        ids.forEach(id -> live.get(id).ifPresentOrElse(job -> found.put(id, job), () -> others.add(id)));
        history.jobs(others).forEach(job -> found.put(job.id(), job));
        return List.copyOf(found.values());
    }

    /** By id, the jobs that satisfy a typed condition on the columns of OAR's {@code jobs}. */
    public List<JobRecord> where(String condition, boolean finishedToo) {
        return find(history.matching(JobSearch.condition(condition, notice -> {}), finishedToo));
    }

    public List<JobRecord> search(JobPage search) {
        return search.wantsEndedJobs()
                ? history.search(search)
                : unfinished().stream()
                        .filter(search::matches)
                        .limit(search.limit())
                        .toList();
    }

    public JobRecord require(long id) {
        return find(List.of(id)).stream().findFirst().orElseThrow(() -> unknown(id));
    }

    static Refusal unknown(long id) {
        return new Refusal(Refusal.Kind.NOT_FOUND, "there is no job " + id + "; oarstat lists the jobs");
    }

    /** A reason and a predicted start for each job that has not started. */
    public Forecast forecast() {
        return forecaster.forecast();
    }

    /** For the jobs of the {@link #forecast}. It can take some tenths of a second. */
    public LikelyStarts likelyStarts() {
        return estimator.ofTheQueue();
    }

    public RecentUse recentUse() {
        return planner.recentUse(controller.view().snapshot(), controller.now());
    }

    /** Empty unless the job waits, is on hold or is reserved. */
    public Optional<Explanation> explain(long id) {
        Snapshot snapshot = controller.view().snapshot();
        long now = controller.now();
        return planner.explain(snapshot, now, id).map(why -> estimator.complete(why, snapshot, now));
    }
}
