package dev.oarlock.server.decision;

import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The decisions that follow when an agent connects, or is lost. */
public final class AgentConnections {
    private AgentConnections() {}

    /** Takes in all that one node says it has, and sends whatever closes the gap to what it should have. */
    public static void connected(Transaction tx, Hello.OfferedNode described, List<RunReport> reports) {
        NodeRow known = Inventory.describe(tx, described);
        Map<UUID, RunReport> byRun = new HashMap<>();
        reports.forEach(report -> byRun.put(report.run(), report));
        Set<UUID> strays = new HashSet<>(known.status().strays());
        strays.retainAll(byRun.keySet());
        NodeRow node = tx.put(known.withStatus(
                known.status().withSilentSince(null).withAsleep(false).withStrays(strays)));
        HealthDrains.take(tx, node.name(), described.faults());
        List<JobRecord> expected = tx.jobs().onNode(node.id());
        reports.forEach(report -> RunReports.take(tx, report));
        for (JobRecord before : expected) {
            UUID run = before.requireRun().uuid();
            int place = before.requireRun().places().indexOf(node.id());
            // A run that was unsent until these reports has only just been sent.
            if (place >= 0 && before.requireRun().progress().of(place) != RunProgress.Step.UNSENT) {
                tx.jobs().withRun(run).ifPresent(job -> closeGap(tx, job, place, node.name(), byRun.get(run)));
            }
        }
    }

    private static void closeGap(Transaction tx, JobRecord job, int place, String node, @Nullable RunReport report) {
        Run run = job.requireRun();
        RunProgress.Step step = run.progress().of(place);
        if (step == RunProgress.Step.ENDED) {
            return;
        }
        if (report != null
                && place == 0
                && job.standing().restored()
                && !job.standing().ranAfterBackup()) {
            tx.put(job.pastRestore());
        }
        if (report == null) {
            if (job.standing().restored()) {
                RestoredJobs.goneFrom(tx, job, place, node);
            } else if (step == RunProgress.Step.SENT && job.state() != JobState.FINISHING) {
                JobLauncher.repeat(tx, job, place);
            } else {
                String message = node + " came back without it";
                RunReports.ended(tx, job, place, new Outcome(Outcome.Cause.LOST, null, message, tx.now() * 1000, 0));
            }
        } else if (job.state() == JobState.FINISHING) {
            if (run.stopAt() == null) {
                tx.send(node, new ToAgent.Stop(run.uuid(), node));
            }
        } else {
            tx.send(node, new ToAgent.SetWalltime(run.uuid(), node, run.timing().walltime()));
            boolean suspended = job.state() == JobState.SUSPENDED;
            if (suspended != (report.phase() == RunReport.Phase.SUSPENDED)) {
                tx.send(node, suspended ? new ToAgent.Suspend(run.uuid(), node) : new ToAgent.Resume(run.uuid(), node));
            }
        }
    }

    /** The node keeps its allocations, since its jobs may well be running. */
    public static void lost(Transaction tx, String name) {
        tx.nodes().named(name).ifPresent(node -> {
            NodeRow silent = tx.put(node.withStatus(node.status().withSilentSince(tx.now())));
            if (silent.status().mode() != NodeStatus.Mode.ALIVE) {
                Inventory.endJobs(tx, silent);
            }
        });
    }

    /** A server that has just started has heard from no node, and its own absence counts against none. */
    public static void allLost(Transaction tx) {
        tx.nodes().all().forEach(node -> tx.put(node.withStatus(node.status().withSilentSince(tx.now()))));
    }
}
