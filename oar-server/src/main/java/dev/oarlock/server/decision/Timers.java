package dev.oarlock.server.decision;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The decisions that fall due with time: expiries, grace periods, and giving up a silent node. */
public final class Timers {
    private Timers() {}

    public static long next(State state, Settings settings) {
        long patience = settings.jobs().giveUpNodeAfter();
        long silence = state.nodes().firstSilence();
        long giveUp = patience == 0 || silence == Long.MAX_VALUE ? Long.MAX_VALUE : silence + patience;
        return Math.min(state.jobs().nextDueTime(), Math.min(state.nodes().firstPauseEnd(), giveUp));
    }

    /** A decision for each thing that is due, but for no more than an instalment of jobs. */
    public static List<Consumer<Transaction>> due(State state, Settings settings, long now) {
        List<Consumer<Transaction>> due = new ArrayList<>();
        for (JobRecord job : state.jobs().dueBy(now, ArrayTask.INSTALMENT)) {
            due.add(tx ->
                    tx.jobs().get(job.id()).filter(live -> live.dueAt() <= now).ifPresent(live -> overdue(tx, live)));
        }
        state.nodes()
                .pausedUntilAtMost(now)
                .forEach(node -> due.add(tx -> endPause(tx, tx.nodes().node(node.id()))));
        long patience = settings.jobs().giveUpNodeAfter();
        if (patience > 0) {
            for (NodeRow node : state.nodes().silentSinceAtMost(now - patience)) {
                due.add(tx -> giveUp(tx, tx.nodes().node(node.id())));
            }
        }
        return due;
    }

    private static void overdue(Transaction tx, JobRecord job) {
        if (job.state() == JobState.FINISHING) {
            JobFinisher.stopNodes(tx, job);
        } else if (job.state() == JobState.SUSPENDED) {
            Suspensions.prolong(tx, job);
        } else if (job.spec().unreadable()) {
            JobFinisher.stopUnreadable(tx, job);
        } else if (job.awaitsRestoredHold()) {
            RestoredJobs.keepFromStarting(tx, job);
        } else if (job.booking() != null) {
            JobFinisher.stop(
                    tx, job, Ending.Cause.RESERVATION_MISSED, "Its reserved time passed, and it could not start");
        } else if (job.types().expire().orElse(JobRecord.NEVER) <= tx.now()) {
            JobFinisher.stop(tx, job, Ending.Cause.EXPIRED, "It had not started by its expiry date");
        } else {
            JobFinisher.stop(tx, job, Ending.Cause.EXPIRED, "It could no longer end by its deadline");
        }
    }

    /** A node that runs the system of a deploy job has no agent, so its silence starts anew. */
    private static void giveUp(Transaction tx, NodeRow node) {
        if (tx.jobs().onNode(node.id()).stream()
                .anyMatch(job -> !job.requireRun().places().contains(node.id()))) {
            tx.put(node.withStatus(node.status().withSilentSince(tx.now())));
        } else {
            Inventory.declare(tx, node, NodeStatus.Mode.DEAD);
        }
    }

    private static void endPause(Transaction tx, NodeRow node) {
        NodeStatus.Launches launches = node.status().launches();
        tx.put(node.withStatus(node.status().withLaunches(launches.withPausedUntil(null))));
    }
}
