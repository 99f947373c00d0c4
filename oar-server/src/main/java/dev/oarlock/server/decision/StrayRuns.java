package dev.oarlock.server.decision;

import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.server.state.NodeRow;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/**
 * Runs that a node reports and that hold no allocation there. One that was given up is stopped. One that this database
 * never started, as after a restored backup, is left alone. Either keeps new jobs off the node until it ends.
 */
final class StrayRuns {
    private StrayRuns() {}

    static void take(Transaction tx, NodeRow node, RunReport report) {
        RestoredJobs.noteRun(tx, report);
        Set<UUID> strays = new HashSet<>(node.status().strays());
        if (report.phase() == RunReport.Phase.ENDED) {
            tx.send(node.name(), new ToAgent.Forget(report.run(), node.name()));
            strays.remove(report.run());
        } else if (tx.context().history().knows(report.run())) {
            tx.send(node.name(), new ToAgent.Stop(report.run(), node.name()));
            strays.add(report.run());
        } else if (strays.add(report.run())) {
            tx.event(node, "UNKNOWN_RUN", "It runs " + report.run() + ", which this database never started");
        }
        tx.put(node.withStatus(node.status().withStrays(strays)));
    }
}
