package dev.oarlock.server.service;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.admin.Administration;
import dev.oarlock.server.admission.Admission;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.data.CacheReports;
import dev.oarlock.server.decision.Shutdown;
import dev.oarlock.server.forecast.ForecastWorker;
import dev.oarlock.server.forecast.StartEstimator;
import dev.oarlock.server.history.ReplayHistory;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.query.Queries;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.DatabaseHealth;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.StepTable;
import dev.oarlock.server.usage.Utilisation;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.GanttView;
import dev.oarlock.server.view.JobViews;
import dev.oarlock.server.view.Overview;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;

/**
 * All that commands and routes can ask of a scheduler. It answers with views. Any thread may call. A change answers with a future, once it is
 * durable; a {@link Refusal} is thrown at once, or is what that future fails with.
 */
public final class SchedulerService implements AutoCloseable {
    private final Controller controller;
    private final Settings settings;
    private final Policies policies;
    private final DatabaseHealth health;
    private final JobHistory history;
    private final ApiTokens tokens;
    private final JobCounters counters;
    private final JobIntake intake;
    private final JobQueries jobs;
    private final Submissions submissions;
    private final Recurrences recurrences;
    private final JobWaiters waiters;
    private final JobSteps steps;
    private final Accounting accounting;
    private final Queries queries;
    private final Utilisation utilisation;
    private final CacheReports caches;

    public SchedulerService(
            Controller controller,
            Settings settings,
            Policies policies,
            Planner planner,
            Admission admission,
            Database database,
            ForecastWorker forecaster,
            Utilisation utilisation,
            CacheReports caches) {
        this.controller = controller;
        this.settings = settings;
        this.policies = policies;
        this.utilisation = utilisation;
        this.caches = caches;
        this.health = new DatabaseHealth(database);
        this.history = new JobHistory(database);
        this.tokens = new ApiTokens(database, controller);
        this.counters = new JobCounters(controller);
        this.intake = new JobIntake(controller, planner, admission, settings);
        StartEstimator estimator = new StartEstimator(controller, planner);
        JobViews.Sources sources = new JobViews.Sources(
                () -> controller.committed().state().nodes(),
                forecaster::forecast,
                estimator::ofTheQueue,
                utilisation,
                history::commandLine,
                controller::now);
        this.jobs = new JobQueries(controller, planner, database, estimator, sources);
        this.submissions = new Submissions(controller, planner, database, intake, estimator);
        this.recurrences = new Recurrences(controller, intake, new Occurrences(controller, intake, this::caller));
        this.steps = new JobSteps(new StepTable(database), controller::now);
        this.waiters = new JobWaiters(controller, jobs, history);
        this.accounting = new Accounting(database, controller, settings.accounting());
        this.queries = new Queries(database, settings.accounting(), accounting::freshen);
    }

    public Caller caller(String user, ZoneId zone) {
        return new Caller(user, settings.isAdministrator(user), zone);
    }

    public long now() {
        return controller.now();
    }

    public Settings settings() {
        return settings;
    }

    public Policies policies() {
        return policies;
    }

    /** The nodes, queues and rules, as of the last commit. */
    public ClusterView cluster() {
        State state = controller.committed().state();
        return new ClusterView(state, () -> intake.vocabulary(state), utilisation);
    }

    public Overview overview() {
        return Overview.of(cluster(), now());
    }

    public GanttView gantt(long from, long to) {
        return jobs.gantt(cluster(), from, to);
    }

    public SiteLog log() {
        return new SiteLog(controller, history);
    }

    public ApiTokens tokens() {
        return tokens;
    }

    public JobCounters counters() {
        return counters;
    }

    /** Answers once the controller has worked through all that came before. */
    public CompletableFuture<Boolean> ping() {
        return controller.decide(tx -> true);
    }

    /** Whether a call failed because the database did not answer it. */
    public static boolean isDatabaseFailure(RuntimeException failure) {
        return DatabaseHealth.isFailure(failure);
    }

    /** Throws unless the database answers, and is sound. */
    public void checkDatabase() {
        health.check();
    }

    /** Finished jobs and the cluster, for replays. */
    public ReplayHistory pastWork() {
        return new ReplayHistory(controller, history);
    }

    /** It may block on the directory service. */
    public String historyHeader() {
        return pastWork().header(intake.memberships());
    }

    public JobQueries jobs() {
        return jobs;
    }

    public Submissions submissions() {
        return submissions;
    }

    public Recurrences recurrences() {
        return recurrences;
    }

    public Amendments amendments() {
        return new Amendments(controller, jobs, intake);
    }

    public Retries retries() {
        return new Retries(controller, history, intake);
    }

    public JobControl control() {
        return new JobControl(controller);
    }

    /** Refuses anyone but an administrator. */
    public Administration administration(Caller caller) {
        caller.checkAdministrator("manage the cluster's nodes, queues and rules");
        return new Administration(controller, policies, accounting, intake.memberships(), caller.user());
    }

    public Walltimes walltimes() {
        return new Walltimes(controller, intake);
    }

    /** What the nodes hold of jobs' inputs. */
    public CacheReports caches() {
        return caches;
    }

    public Accounting accounting() {
        return accounting;
    }

    public Budgets budgets() {
        return new Budgets(controller, accounting, intake.memberships());
    }

    /** Read-only SQL. */
    public Queries queries() {
        return queries;
    }

    public JobWaiters waiters() {
        return waiters;
    }

    public JobSteps steps() {
        return steps;
    }

    /**
     * Starts no more jobs and ends those that run. Waiting jobs stay for the next server. It answers when the nodes
     * are clean, without waiting for those that are silent.
     */
    public CompletableFuture<Void> endRunningJobs(Caller caller) {
        startNoMoreJobs(caller);
        return controller
                .decide(tx -> Shutdown.endRunningJobs(tx, caller.user()))
                .thenCompose(ids -> CompletableFuture.allOf(ids.stream()
                        .map(id -> waiters.until(id, state -> !state.holdsResources()))
                        .toArray(CompletableFuture<?>[]::new)));
    }

    /** Until the next server. */
    public void startNoMoreJobs(Caller caller) {
        caller.checkAdministrator("stop the cluster");
        controller.haltCycles();
    }

    /** For a personal cluster whose agent has come back with other hardware. */
    public CompletableFuture<Void> removeSilentNodes(Caller caller) {
        caller.checkAdministrator("remove nodes");
        return controller
                .decide(tx -> Shutdown.removeSilentNodes(tx, caller.user()))
                .thenRun(() -> {});
    }

    @Override
    public void close() {
        recurrences.close();
        waiters.close();
        accounting.close();
    }
}
