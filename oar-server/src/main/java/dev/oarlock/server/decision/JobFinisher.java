package dev.oarlock.server.decision;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunProgress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;

/**
 * How jobs end. One that holds resources is Finishing until each of its nodes has confirmed that it is clean, or has
 * been given up.
 */
public final class JobFinisher {

    private JobFinisher() {}

    /** Ends an unfinished job. If it is ending already the first cause stands, unless that would bring it back. */
    public static void stop(Transaction tx, JobRecord job, Ending.Cause cause, String message) {
        stop(tx, job, new Ending(cause, null, message, tx.now()));
    }

    public static void stop(Transaction tx, JobRecord job, Ending ending) {
        if (!job.state().holdsResources()) {
            finish(tx, job.withEnding(ending));
        } else if (job.state() != JobState.FINISHING) {
            stopNodes(tx, begin(tx, job, ending));
        } else {
            Ending.Cause first = job.requireEnding().cause();
            // A program may ask to be queued again when it is told to stop, unless a person has deleted it.
            boolean overrides = ending.cause() == Ending.Cause.REQUEUED
                    ? first != Ending.Cause.DELETED && first != Ending.Cause.REQUEUED
                    : ending.cause() == Ending.Cause.DELETED && Reruns.mayComeBack(job);
            if (overrides) {
                tx.event(job, ending.cause().event(), ending.message());
            }
            stopNodes(tx, overrides ? job.withEnding(ending) : job);
        }
    }

    public static void stopUnreadable(Transaction tx, JobRecord job) {
        stop(tx, job, unreadable(tx.now()));
    }

    static Ending unreadable(long now) {
        return new Ending(
                Ending.Cause.UNREADABLE,
                null,
                "What was stored of it cannot be read; the server's log says why. Submit it anew",
                now);
    }

    /** A job that checkpoints gets its signal, and some time before it is stopped. */
    static void preempt(Transaction tx, JobRecord job, String message) {
        if (job.state() == JobState.FINISHING) {
            return;
        }
        JobProgram program = job.spec().program();
        Ending ending = new Ending(Ending.Cause.PREEMPTED, null, message, tx.now());
        long grace = tx.settings().jobs().preemptionGrace();
        boolean saves = job.state() == JobState.RUNNING && job.runsCommand() && program.checkpoints();
        if (saves) {
            Signals.checkpoint(tx, job, "before its preemption");
        }
        JobRecord finishing = begin(tx, job, ending);
        if (saves && grace > 0) {
            long stopAt = tx.now() + Math.min(grace, Objects.requireNonNullElse(program.checkpointSeconds(), grace));
            tx.put(finishing.withRun(finishing.requireRun().withStopAt(stopAt)));
        } else {
            stopNodes(tx, finishing);
        }
    }

    /** Makes a job Finishing, and stops the jobs inside it. */
    private static JobRecord begin(Transaction tx, JobRecord job, Ending ending) {
        Run run = job.requireRun();
        Run ended = run.withTiming(run.timing().resumed(tx.now()));
        JobRecord finishing = tx.move(
                job.withRun(ended).withEnding(ending),
                JobState.FINISHING,
                ending.cause().event(),
                ending.message());
        if (job.types().container()) {
            for (JobRecord inner : tx.jobs().following(job.id())) {
                if (inner.state().holdsResources() && inner.types().inner().orElse(0) == job.id()) {
                    tx.jobs()
                            .get(inner.id())
                            .ifPresent(live ->
                                    stop(tx, live, Ending.Cause.CONTAINER_ENDED, Dependencies.containerEnded(job)));
                }
            }
        }
        return finishing;
    }

    /** Tells the nodes of a Finishing job to stop it. */
    static void stopNodes(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        tx.sendToNodes(run, node -> new ToAgent.Stop(run.uuid(), node));
        settle(tx, job.withRun(run.withStopAt(null).withProgress(run.progress().withoutUnsent())));
    }

    /** Stops waiting for some nodes of a Finishing job. If they still run it when they return, it is stopped then. */
    public static void giveUp(Transaction tx, JobRecord job, IntPredicate node) {
        Run run = job.requireRun();
        List<Integer> nodes = run.places();
        RunProgress progress = run.progress();
        for (int place = 0; place < nodes.size(); place++) {
            progress = node.test(nodes.get(place)) ? progress.with(place, RunProgress.Step.ENDED) : progress;
        }
        settle(tx, job.withRun(run.withProgress(progress)));
    }

    /** Stores a Finishing job, and frees its resources if no node has anything left of it. */
    static void settle(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        if (!run.progress().allEnded()) {
            tx.put(job);
            return;
        }
        Ending ending = job.requireEnding();
        JobRecord released = job.withRun(
                run.withRelease(new Run.Release(tx.now(), ending.cause())).withStopAt(null));
        charge(tx, released);
        Reruns.decide(tx, released).ifPresent(last -> finish(tx, last));
    }

    /** Best-effort jobs use what nobody wanted, and a container has paid for its inner jobs. */
    private static void charge(Transaction tx, JobRecord job) {
        if (job.isBestEffort()
                || job.types().inner().isPresent()
                || job.requireRun().timing().startedAt() == null) {
            return;
        }
        if (!tx.state().rules().entitlements().budgets().isEmpty()
                && tx.nodes().amountsOf(job.requireRun()).gpuThousandths() > 0) {
            Balances.afterEnd(
                            tx.context().snapshot().site(), tx.state().spending(), PlannerInput.running(job), tx.now())
                    .forEach(tx::put);
        }
        Account account = new Account(job.user(), job.spec().project());
        long halfLife = tx.settings().planning().fairShare().halfLife();
        Usage before = tx.state().usage().getOrDefault(account, Usage.NONE);
        tx.put(
                account,
                before.plus(
                        tx.nodes().amountsOf(job.requireRun()),
                        job.requireRun().timing().start(),
                        tx.now(),
                        halfLife));
    }

    /** Gives a job that has its ending its last state, and likewise all that cannot start without it. */
    private static void finish(Transaction tx, JobRecord first) {
        // A chain of dependencies can be longer than the stack is deep.
        Deque<JobRecord> left = new ArrayDeque<>(List.of(first));
        while (!left.isEmpty()) {
            JobRecord job = left.remove();
            if (tx.jobs().get(job.id()).isEmpty()) {
                continue;
            }
            Ending ending = job.requireEnding();
            if (job.state() != JobState.FINISHING) {
                tx.event(job, ending.cause().event(), ending.message());
            }
            JobState last = ending.cause().finalState();
            String type = last == JobState.TERMINATED ? "SWITCH_INTO_TERMINATE_STATE" : "SWITCH_INTO_ERROR_STATE";
            JobRecord ended = tx.move(job, last, type, ending.message());
            if (job.run() == null) {
                Dependencies.started(tx, ended);
            }
            left.addAll(Dependencies.doomedBy(tx, ended));
        }
    }
}
