package dev.oarlock.server.decision;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunClock;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;

/** Carries out what a cycle decided. Each part is a decision of its own, so a fault costs one job. */
public final class CycleApplier {
    private CycleApplier() {}

    public static List<Consumer<Transaction>> of(Cycle cycle) {
        List<Consumer<Transaction>> parts = new ArrayList<>();
        cycle.moved().forEach(moved -> parts.add(tx -> move(tx, moved)));
        cycle.preemptions().forEach(preemption -> parts.add(tx -> preempt(tx, preemption)));
        cycle.starts().forEach(start -> parts.add(tx -> start(tx, start)));
        cycle.waits()
                .forEach(wait ->
                        parts.add(tx -> tx.context().changeCaches(caches -> caches.waiting(wait.job(), tx.now()))));
        return parts;
    }

    private static void move(Transaction tx, Reservation moved) {
        JobRecord job = tx.job(moved.id());
        JobRecord.ReservedPlace booking = new JobRecord.ReservedPlace(moved.alternative(), moved.allocation());
        if (!booking.equals(job.booking()) && !moved.allocation().parts().isEmpty()) {
            tx.event(job, "RESERVATION_MOVED", "The reservation was placed on other resources");
            tx.put(job.withBooking(booking));
        }
    }

    private static void preempt(Transaction tx, Cycle.Preemption preemption) {
        OptionalLong claimant = preemption.forJob();
        if (claimant.isPresent()
                && tx.jobs()
                        .get(claimant.getAsLong())
                        .filter(job -> mustNotStart(tx, job))
                        .isPresent()) {
            return;
        }
        claimant.stream()
                .boxed()
                .findFirst()
                .flatMap(tx.jobs()::get)
                .filter(job -> job.state() == JobState.WAITING
                        && job.booking() == null
                        && !job.standing().claimant())
                .ifPresent(job -> tx.put(job.withStanding(job.standing().withClaimant(true))));
        tx.jobs()
                .get(preemption.victim())
                .ifPresent(victim -> JobFinisher.preempt(
                        tx,
                        victim,
                        claimant.isEmpty() ? "Preempted for maintenance" : "Preempted by job " + claimant.getAsLong()));
    }

    private static void start(Transaction tx, Start start) {
        JobRecord job = tx.job(start.job().id());
        if (mustNotStart(tx, job)) {
            return;
        }
        String frontName = tx.settings().jobs().frontOf(job.types());
        Integer front = tx.nodes()
                .named(frontName)
                .filter(node -> node.status().mode() == NodeStatus.Mode.ALIVE)
                .map(NodeRow::id)
                .orElse(null);
        if (front == null && !frontName.isEmpty()) {
            JobFinisher.stop(
                    tx,
                    job,
                    Ending.Cause.LAUNCH_FAILURE,
                    "Its command is to run on " + frontName + ", which is not a node in service");
            return;
        }
        List<Run.Grant> grants = CoreBinding.bind(tx.state(), job, start.allocation());
        Run run = Run.allocated(
                        tx.nextId(IdCounters.Kind.RUN), new UUID(tx.context().nonce(), job.id()), grants, front)
                .alternative(start.alternative())
                .terms(terms(tx, job, start, grants))
                .parent(Absence.unlessZero(start.allocation().parent()))
                .timing(RunClock.from(tx.now(), start.walltime()))
                .build();
        long late = job.demand().planned().get(start.alternative()).walltime() - start.walltime();
        if (late > 0) {
            tx.event(job, "REDUCE_RESERVATION_WALLTIME", "It starts " + late + " s late, and keeps its end");
        }
        if (run.terms() == Run.Terms.DEMOTED) {
            tx.event(
                    job,
                    "OVER_BUDGET",
                    "It runs as best effort, since its budget is used up. If it is preempted, it goes back to the queue");
        }
        JobRecord allocated = job.withRun(run).withStanding(job.standing().withClaimant(false));
        JobLauncher.advance(
                tx,
                tx.move(
                        allocated,
                        JobState.TO_LAUNCH,
                        "Scheduled in the queue " + job.demand().queue()));
        Dependencies.started(tx, job);
    }

    private static Run.Terms terms(Transaction tx, JobRecord job, Start start, List<Run.Grant> grants) {
        if (start.job().bestEffort()) {
            return job.types().besteffort() ? Run.Terms.ORDINARY : Run.Terms.DEMOTED;
        }
        boolean own = grants.stream()
                .filter(grant -> grant.node() != Nodes.TOKEN_HOLDER)
                .allMatch(grant -> tx.nodes()
                        .node(grant.node())
                        .planned(0)
                        .isOwnedBy(job.spec().project()));
        return own ? Run.Terms.OWN_NODES : Run.Terms.ORDINARY;
    }

    /** An instalment is about to end it, or to hold it. */
    private static boolean mustNotStart(Transaction tx, JobRecord job) {
        return job.dueAt() <= tx.now() || ArrayTasks.isToBeEnded(tx, job);
    }
}
