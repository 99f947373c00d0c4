package dev.oarlock.server.decision;

import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import java.util.List;
import java.util.UUID;

/** Ends a personal cluster's running jobs before it stops, and removes the nodes that it no longer has. */
public final class Shutdown {
    private Shutdown() {}

    /** Returns the ids of the jobs that were running. */
    public static List<Long> endRunningJobs(Transaction tx, String administrator) {
        List<JobRecord> running = tx.jobs().all().stream()
                .filter(job -> job.state().holdsResources())
                .toList();
        for (JobRecord before : running) {
            UUID run = before.requireRun().uuid();
            tx.jobs()
                    .withRun(run)
                    .ifPresent(job ->
                            JobFinisher.stop(tx, job, Ending.Cause.SHUTDOWN, administrator + " stopped the cluster"));
            tx.jobs()
                    .withRun(run)
                    .ifPresent(job -> JobFinisher.giveUp(
                            tx, job, node -> !tx.nodes().node(node).status().connected()));
        }
        tx.audit(administrator, "stop cluster", "", running.size() + " running job(s) ended");
        return running.stream().map(JobRecord::id).toList();
    }

    public static List<NodeRow> removeSilentNodes(Transaction tx, String administrator) {
        List<NodeRow> silent = tx.nodes().all().stream()
                .filter(node -> !node.status().connected())
                .toList();
        for (NodeRow node : silent) {
            Inventory.declare(tx, node, NodeStatus.Mode.REMOVED);
            tx.audit(administrator, "remove node", node.name(), "the cluster has other hardware now");
        }
        return silent;
    }
}
