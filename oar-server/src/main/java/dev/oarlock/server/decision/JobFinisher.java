package dev.oarlock.server.decision;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobProgram;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Progress;
import dev.oarlock.server.state.Run;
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
    private static final int MOST_LAUNCHES = 5;
    private static final int RESUBMIT_STATUS = 99;

    /** As in OAR. It keeps a job that always exits with 99 from looping at full speed. */
    private static final long SHORTEST_RUN_TO_RESUBMIT = 60;

    private JobFinisher() {}

    /** Ends an unfinished job. If it is ending already the first cause stands, unless that would bring it back. */
    public static void stop(Transaction tx, JobRecord job, Ending.Cause cause, String message) {
        stop(tx, job, new Ending(cause, null, message, tx.now()));
    }

    static void stop(Transaction tx, JobRecord job, Ending ending) {
        if (!job.state().holdsResources()) {
            finish(tx, job.with(ending));
        } else if (job.state() != JobState.FINISHING) {
            begin(tx, job, ending, 0);
        } else {
            boolean overrides = mayComeBack(job) && ending.cause() == Ending.Cause.DELETED;
            if (overrides) {
                tx.event(job, ending.cause().event(), ending.message());
            }
            stopNodes(tx, overrides ? job.with(ending) : job);
        }
    }

    /** A job that checkpoints gets its signal, and some time before it is stopped. */
    static void preempt(Transaction tx, JobRecord job, String message) {
        if (job.state() == JobState.FINISHING) {
            return;
        }
        JobProgram program = job.spec().program();
        long grace = tx.settings().jobs().preemptionGrace();
        long stopAt = 0;
        if (job.state() == JobState.RUNNING && job.runsCommand() && program.checkpoints()) {
            Signals.checkpoint(tx, job, "before its preemption");
            stopAt =
                    tx.now() + (program.checkpointSeconds() > 0 ? Math.min(grace, program.checkpointSeconds()) : grace);
        }
        begin(tx, job, new Ending(Ending.Cause.PREEMPTED, null, message, tx.now()), stopAt);
    }

    private static void begin(Transaction tx, JobRecord job, Ending ending, long stopAt) {
        Run run = job.requireRun();
        Run ended = run.timing().suspendedAt() > 0 ? run.with(run.timing().resumed(tx.now())) : run;
        JobRecord finishing = tx.move(
                job.with(ended).with(ending), JobState.FINISHING, ending.cause().event(), ending.message());
        if (job.types().container()) {
            for (JobRecord inner : tx.jobs().following(job.id())) {
                if (inner.state().holdsResources() && inner.types().inner().orElse(0) == job.id()) {
                    tx.jobs()
                            .get(inner.id())
                            .ifPresent(
                                    live -> stop(tx, live, Ending.Cause.CONTAINER_ENDED, Parents.containerEnded(job)));
                }
            }
        }
        if (stopAt > tx.now()) {
            tx.put(finishing.with(ended.stoppingAt(stopAt)));
        } else {
            stopNodes(tx, finishing);
        }
    }

    /** Tells the nodes of a Finishing job to stop it. */
    static void stopNodes(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        tx.sendToNodes(run, node -> new ToAgent.Stop(run.uuid(), node));
        settle(tx, job.with(run.stoppingAt(0).with(run.progress().withoutUnsent())));
    }

    /** Stops waiting for some nodes of a Finishing job. If they still run it when they return, it is stopped then. */
    public static void giveUp(Transaction tx, JobRecord job, IntPredicate node) {
        Run run = job.requireRun();
        List<Integer> nodes = run.places();
        Progress progress = run.progress();
        for (int place = 0; place < nodes.size(); place++) {
            progress = node.test(nodes.get(place)) ? progress.with(place, Progress.Step.ENDED) : progress;
        }
        settle(tx, job.with(run.with(progress)));
    }

    /** Stores a Finishing job, and frees its resources if no node has anything left of it. */
    static void settle(Transaction tx, JobRecord job) {
        Run run = job.requireRun();
        if (!run.progress().allEnded()) {
            tx.put(job);
            return;
        }
        Ending ending = Objects.requireNonNull(job.ending());
        JobRecord released = job.with(run.with(new Run.Release(tx.now(), ending.cause())));
        charge(tx, released);
        if (requeues(released, ending) && containerLives(tx, job)) {
            tx.put(released);
            JobRecord.Standing was = job.standing();
            int failed = was.failedLaunches() + (ending.cause() == Ending.Cause.LAUNCH_FAILURE ? 1 : 0);
            JobRecord waiting = released.unstarted().with(new JobRecord.Standing(was.promotion(), false, failed));
            tx.move(waiting, JobState.WAITING, "REQUEUE", "Back in the queue. " + ending.message());
        } else {
            finish(
                    tx,
                    resubmits(released, ending) && containerLives(tx, job)
                            ? JobSubmitter.replace(tx, released)
                            : released);
        }
    }

    private static boolean mayComeBack(JobRecord job) {
        Ending ending = Objects.requireNonNull(job.ending());
        return requeues(job, ending) || resubmits(job, ending);
    }

    private static boolean requeues(JobRecord job, Ending ending) {
        return ending.cause() == Ending.Cause.LAUNCH_FAILURE
                ? job.standing().failedLaunches() + 1 < MOST_LAUNCHES
                : ending.cause() == Ending.Cause.NODE_FAILURE
                        && job.types().requeue()
                        && !job.spec().program().interactive();
    }

    private static boolean resubmits(JobRecord job, Ending ending) {
        if (!job.types().idempotent()
                || job.spec().program().interactive()
                || job.demand().isReservation()) {
            return false;
        }
        return ending.cause() == Ending.Cause.PREEMPTED
                || (ending.cause() == Ending.Cause.EXITED
                        && ending.exitStatus() == RESUBMIT_STATUS
                        && ending.time() - job.startTime() > SHORTEST_RUN_TO_RESUBMIT);
    }

    private static boolean containerLives(Transaction tx, JobRecord job) {
        return job.types().inner().stream()
                .allMatch(container -> tx.jobs().get(container).isPresent());
    }

    /** Best-effort jobs use what nobody wanted, and a container has paid for its inner jobs. */
    private static void charge(Transaction tx, JobRecord job) {
        if (job.types().besteffort()
                || job.types().inner().isPresent()
                || job.requireRun().timing().startedAt() == 0) {
            return;
        }
        Account account = new Account(job.user(), job.spec().project());
        long halfLife = tx.settings().planning().fairShare().halfLife();
        Usage before = tx.state().usage().getOrDefault(account, Usage.NONE);
        tx.put(account, before.plus(tx.nodes().amountsOf(job.requireRun()), job.startTime(), tx.now(), halfLife));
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
            Ending ending = Objects.requireNonNull(job.ending());
            if (job.state() != JobState.FINISHING) {
                tx.event(job, ending.cause().event(), ending.message());
            }
            JobState last = ending.cause().finalState();
            String type = last == JobState.TERMINATED ? "SWITCH_INTO_TERMINATE_STATE" : "SWITCH_INTO_ERROR_STATE";
            left.addAll(Parents.doomedBy(tx, tx.move(job, last, type, ending.message())));
        }
    }
}
