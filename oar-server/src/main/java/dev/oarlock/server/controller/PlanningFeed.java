package dev.oarlock.server.controller;

import dev.oarlock.core.data.Caches;
import dev.oarlock.core.workload.Hints;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import dev.oarlock.server.config.PlanningSettings;
import dev.oarlock.server.decision.PlannerInput;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.State;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** Keeps the planner's snapshot in step with the rows that are read from the tables. */
public final class PlanningFeed {
    private final PlanningSettings settings;
    private final Workload workload;
    private boolean changed = true;

    public PlanningFeed(PlanningSettings settings) {
        this.settings = settings;
        this.workload = new Workload();
        workload.setFairShare(settings.fairShare());
        workload.setCaches(
                Caches.of(settings.data().placement(), settings.data().longestWait()));
    }

    /** Carries on from a snapshot. */
    PlanningFeed(PlanningSettings settings, Snapshot from) {
        this.settings = settings;
        this.workload = new Workload(from);
    }

    /** For a start: tells the planner of runs that ended before it. */
    void recall(List<JobRecord> ended) {
        ended.stream()
                .sorted(Comparator.comparingLong(job -> job.requireEnding().time()))
                .forEach(job -> workload.ran(
                        PlannerInput.job(job),
                        job.requireRun().timing().start(),
                        job.requireEnding().time()));
    }

    public Snapshot snapshot() {
        return workload.snapshot();
    }

    /** It calls for no cycle: the jobs that it could matter to have a time to be looked at again. */
    void changeHints(UnaryOperator<Hints> change) {
        workload.setHints(change.apply(snapshot().hints()));
    }

    /** Whether anything that planning reads has changed since the last call. */
    boolean takeChanged() {
        boolean was = changed;
        changed = false;
        return was;
    }

    public void feed(ChangedRows read, State state) {
        read.rules().ifPresent(this::feed);
        if (read.touchNodes()) {
            workload.setCluster(PlannerInput.cluster(state.nodes(), settings));
            changed = true;
        }
        read.usage().forEach(workload::setUsage);
        read.spending().forEach(workload::setSpent);
        read.jobs().forEach(this::feed);
    }

    private void feed(Rules rules) {
        workload.setQueues(rules.queues().stream().map(QueueRow::planned).toList());
        workload.setQuotas(rules.quotas());
        workload.setEntitlements(
                rules.entitlements().withTimeZone(settings.zone().getId()));
        workload.setFairShare(settings.fairShare().with(rules.weights()));
        workload.setMaintenance(
                rules.maintenance().stream().map(MaintenanceRow::window).toList());
        changed = true;
    }

    private void feed(JobRecord job) {
        JobRecord.ReservedPlace booking = job.booking();
        if (job.state().isEnded()) {
            // The row of an ended job can change again, and its run must count once.
            Running ended = workload.snapshot().holdings().job(job.id());
            workload.remove(job.id());
            if (ended != null && job.run() != null) {
                workload.ran(
                        ended.job(),
                        job.requireRun().timing().start(),
                        job.requireEnding().time());
            }
        } else if (job.state().holdsResources()) {
            Running running = PlannerInput.running(job);
            // Most steps of a launch make no difference to the plan.
            if (running.equals(workload.snapshot().holdings().job(job.id()))) {
                return;
            }
            workload.put(running);
            // Nothing is free before its nodes are clean, and a cycle until then would only let a later job slip in.
            if (running.finishing()) {
                return;
            }
        } else if (booking != null) {
            workload.put(PlannerInput.reservation(job, booking));
        } else {
            workload.put(PlannerInput.job(job));
        }
        changed = true;
    }
}
