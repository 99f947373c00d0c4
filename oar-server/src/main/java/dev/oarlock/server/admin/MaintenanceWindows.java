package dev.oarlock.server.admin;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.Rules;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Planned maintenance. No job starts that would run into a window, and best-effort jobs are stopped when it begins. */
public final class MaintenanceWindows {
    private final AuditedChanges changes;

    /** A new window, and the running jobs whose walltime reaches into it, which are left to run. */
    public record NewWindow(Maintenance window, List<Long> running) {}

    MaintenanceWindows(AuditedChanges changes) {
        this.changes = changes;
    }

    /**
     * Plans one.
     *
     * @param hosts none for the whole cluster
     * @param force even over accepted reservations, which then move to other nodes or do not start
     */
    public CompletableFuture<NewWindow> add(List<String> hosts, long start, long end, String reason, boolean force) {
        AuditedChanges.line("the reason", reason);
        return changes.controller().decide(tx -> {
            if (end <= Math.max(start, tx.now()) || end - tx.now() > Walltime.LONGEST) {
                throw Refusal.malformed("the window must end after its start, in the future, and within 100 years");
            }
            Set<Integer> nodes =
                    hosts.stream().map(host -> tx.nodes().require(host).id()).collect(Collectors.toSet());
            Maintenance window =
                    new Maintenance(tx.nextId(IdCounters.Kind.RULE), nodes, Math.max(start, tx.now()), end);
            if (!force) {
                AuditedChanges.refuseIfAny(
                        tx,
                        job -> isReservedIn(tx, job, window),
                        "is a reservation of those nodes at that time",
                        "choose another time, or give --force, and it moves to other nodes or does not start");
            }
            MaintenanceRow row = new MaintenanceRow(window, reason);
            Rules rules = tx.state().rules();
            tx.put(rules.withMaintenance(AuditedChanges.replacing(
                    rules.maintenance(), old -> old.window().end() <= tx.now(), row)));
            changes.audit(
                    tx,
                    "plan maintenance",
                    window.id(),
                    (hosts.isEmpty() ? "all nodes" : String.join(",", hosts)) + " from "
                            + Instant.ofEpochSecond(window.start()) + " to " + Instant.ofEpochSecond(end)
                            + (reason.isEmpty() ? "" : ": " + reason));
            return new NewWindow(
                    window,
                    tx.jobs().all().stream()
                            .filter(job -> runsInto(job, window))
                            .map(JobRecord::id)
                            .toList());
        });
    }

    /** Also ends one early. */
    public CompletableFuture<Void> remove(long id) {
        return changes.change(tx -> {
            Rules rules = tx.state().rules();
            List<MaintenanceRow> left = AuditedChanges.without(
                    rules.maintenance(), row -> row.window().id() == id);
            if (left.size() == rules.maintenance().size()) {
                throw Refusal.notFound("there is no window " + id + "; oar maintenance lists them");
            }
            tx.put(rules.withMaintenance(left));
            changes.audit(tx, "cancel maintenance", id, "");
        });
    }

    private static boolean isReservedIn(Transaction tx, JobRecord job, Maintenance window) {
        JobRecord.ReservedPlace booking = job.booking();
        if (booking == null || job.state().holdsResources()) {
            return false;
        }
        long start = job.demand().reservedStart();
        return start < window.end()
                && start + job.walltime() > window.start()
                && booking.allocation().parts().stream()
                        .anyMatch(part ->
                                window.covers(tx.nodes().pool(part.pool()).node()));
    }

    private static boolean runsInto(JobRecord job, Maintenance window) {
        return job.state().holdsResources()
                && !job.isBestEffort()
                && job.requireRun().timing().end() > window.start()
                && job.requireRun().nodes().stream().anyMatch(window::covers);
    }
}
