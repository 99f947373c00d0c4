package dev.oarlock.core.plan;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.plan.context.ForecastLog;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.context.PlanMode;
import dev.oarlock.core.plan.cycle.PolicyDriver;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.plan.explain.Explainer;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.explain.Misfit;
import dev.oarlock.core.plan.explain.MisfitFinder;
import dev.oarlock.core.plan.explain.RequestSize;
import dev.oarlock.core.plan.fairness.RecentUse;
import dev.oarlock.core.plan.fairness.UsedShares;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.plan.forecast.Forecaster;
import dev.oarlock.core.plan.playout.LikelyStarts;
import dev.oarlock.core.plan.playout.Successor;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.plan.promise.Reservations;
import dev.oarlock.core.plan.promise.WalltimeExtension;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.HostFilters;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The scheduler's entry point: cycles, forecasts, explanations and reservations, each worked out from a snapshot
 * alone. Any thread may call it.
 */
public final class Planner {
    private final PolicyDriver driver;

    /** Keep one for as long as the policies stay the same: it remembers how requests map onto the cluster. */
    public Planner(Policies policies, PolicyRunner runner) {
        driver = new PolicyDriver(policies, runner);
    }

    /** What to start and preempt now. It stops as soon as nothing more can start. */
    public Cycle cycle(Snapshot snapshot, long now) {
        return driver.cycle(snapshot, now);
    }

    /** A start and a reason for every waiting job. It can take seconds, so it belongs off the controller's thread. */
    public Forecast forecast(Snapshot snapshot, long now) {
        return new Forecaster(driver.run(snapshot, now, () -> new ForecastLog(null))).forecast();
    }

    /** The jobs with inputs that are expected to take the places of running ones. It costs a cycle for each of those. */
    public List<Successor> successors(Snapshot snapshot, long now) {
        return Successor.of(driver, snapshot, now);
    }

    /**
     * Plays the future several times, with predicted run times, until these waiting jobs have started.
     *
     * @param budget asked before each cycle whether there is time for it. Once it says no, the rest is extrapolated
     */
    public LikelyStarts likelyStarts(Snapshot snapshot, long now, Set<Long> jobs, BooleanSupplier budget) {
        return LikelyStarts.play(driver, snapshot, now, jobs, budget);
    }

    /** Empty unless the job waits, is on hold or is reserved. */
    public Optional<Explanation> explain(Snapshot snapshot, long now, long job) {
        return Optional.ofNullable(snapshot.backlog().job(job))
                .or(() -> Optional.ofNullable(snapshot.reservations().get(job)).map(Reservation::job))
                .map(waiting -> Explainer.explain(driver, snapshot, now, waiting));
    }

    /** What would become of a job if it were submitted now. Its id must be above all others. */
    public Explanation dryRun(Snapshot snapshot, long now, Job job) {
        Workload workload = new Workload(snapshot);
        workload.put(job);
        return explain(workload.snapshot(), now, job.id()).orElseThrow();
    }

    /** Empty if the request fits the empty cluster. Nodes that are down count, and dead ones do not. */
    public Optional<Misfit> misfit(Snapshot snapshot, Request request) {
        return MisfitFinder.of(snapshot.cluster(), driver.shapes(snapshot), request);
    }

    /** Whether a request fits the empty cluster without the nodes that other projects own. */
    public boolean isOpenTo(Snapshot snapshot, String project, Request request) {
        return driver.shapes(snapshot).of(request.groups()).openTo(project).isPossible();
    }

    /** Whether a request fits the nodes that a project owns. */
    public boolean fitsOwnNodes(Snapshot snapshot, String project, Request request) {
        return snapshot.cluster().owners().contains(Spelling.key(project))
                && driver.shapes(snapshot)
                        .of(request.groups())
                        .where(HostFilters.ownedBy(project))
                        .isPossible();
    }

    /** Whether a request fits what a container has, with no other job in it. */
    public boolean fitsWithin(Snapshot snapshot, Request request, Allocation container) {
        Cluster cluster = snapshot.cluster();
        Fit offered = Fit.of(cluster, container);
        Room room = offered.asRoom(offered.hosts());
        return driver.shapes(snapshot).of(request.groups()).withoutHoldBack().fit(cluster, room, Preference.ANY)
                != null;
    }

    public RequestSize size(Snapshot snapshot, Request request) {
        return RequestSize.of(driver.shapes(snapshot).of(request.groups()), snapshot.cluster());
    }

    /** About the least that a request can run with. */
    public Amounts least(Snapshot snapshot, Request request) {
        return driver.shapes(snapshot).of(request.groups()).size();
    }

    public RecentUse recentUse(Snapshot snapshot, long now) {
        return new UsedShares(snapshot, now).recentUse();
    }

    /** Whether a job can be promised this start. It goes ahead of waiting jobs, and around everything else. */
    public Acceptance reserve(Snapshot snapshot, long now, Job job, long start) {
        return Reservations.enter(new PlanContext(snapshot, now, driver.shapes(snapshot), PlanMode.cycle()))
                .request(job, start);
    }

    /**
     * The latest end that a running job may have without breaking a reservation, a maintenance window, a quota, its
     * deadline or its container. It is never before the present end, and is {@code Long.MAX_VALUE} if nothing limits it.
     *
     * @throws IllegalArgumentException if the job does not run
     */
    public long latestEnd(Snapshot snapshot, long now, long job) {
        Running running = snapshot.holdings().job(job);
        if (running == null) {
            throw new IllegalArgumentException("job " + job + " does not run");
        }
        return WalltimeExtension.latestEnd(snapshot, now, driver.shapes(snapshot), running);
    }
}
