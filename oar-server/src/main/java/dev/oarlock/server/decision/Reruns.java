package dev.oarlock.server.decision;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Footprint;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Decides whether a job whose run has ended comes back: to the queue with its id, or as a copy. */
public final class Reruns {
    private static final int MOST_LAUNCHES = 5;
    private static final int RESUBMIT_STATUS = 99;
    /** As in OAR. It keeps a job that always exits with 99 from looping at full speed. */
    private static final long SHORTEST_RUN_TO_RESUBMIT = 60;

    private static final long REST_AFTER_A_FULL_CACHE = 30;
    private static final Set<Ending.Cause> INTERRUPTIONS =
            EnumSet.of(Ending.Cause.WALLTIME, Ending.Cause.PREEMPTED, Ending.Cause.NODE_FAILURE, Ending.Cause.SHUTDOWN);
    private static final Set<Ending.Cause> OWN_ENDS = EnumSet.of(Ending.Cause.EXITED, Ending.Cause.OUT_OF_MEMORY);

    private Reruns() {}

    static boolean mayComeBack(JobRecord job) {
        return triesAgain(job)
                || wantsAnotherLeg(job)
                || (asksForACopy(job) && whyNoCopy(job).isEmpty());
    }

    /** For a job whose resources have just been freed. Returns it as it is to finish, or empty if it is back in the queue. */
    static Optional<JobRecord> decide(Transaction tx, JobRecord job) {
        Ending ending = job.requireEnding();
        JobRecord.Standing was = job.standing().withClaimant(false);
        if (job.types().inner().stream()
                .anyMatch(container -> tx.jobs().get(container).isEmpty())) {
            return Optional.of(unfinished(job, "its container has ended"));
        } else if (triesAgain(job)) {
            return requeue(
                    tx,
                    job,
                    ending.cause() == Ending.Cause.CACHE_FULL
                            ? was.withNotBefore(tx.now() + REST_AFTER_A_FULL_CACHE)
                            : was.withFailedLaunches(was.failedLaunches() + 1),
                    ending.message());
        } else if (wantsAnotherLeg(job)) {
            long most = Math.min(
                    tx.settings().jobs().mostLegs(), job.types().mostLegs().orElse(Long.MAX_VALUE));
            String why = ending.cause() == Ending.Cause.WALLTIME ? "It reached its walltime" : ending.message();
            return was.restarts() + 1 < most
                    ? requeue(tx, job, was.withRestarts(was.restarts() + 1).withFailedLaunches(0), why)
                    : Optional.of(unfinished(job, "it has had all its " + most + " legs"));
        } else if (asksForACopy(job)) {
            Optional<String> obstacle = whyNoCopy(job);
            obstacle.ifPresent(why -> tx.event(job, "NOT_RESUBMITTED", "It is not submitted again, since " + why));
            return Optional.of(obstacle.isEmpty() ? JobSubmitter.replace(tx, job) : job);
        }
        return Optional.of(job);
    }

    private static Optional<JobRecord> requeue(Transaction tx, JobRecord job, JobRecord.Standing standing, String why) {
        tx.put(job);
        tx.move(job.unstarted().withStanding(standing), JobState.WAITING, "REQUEUE", "Back in the queue. " + why);
        return Optional.empty();
    }

    /** Sends a job that has ended back to the queue. */
    public static void reopen(Transaction tx, JobRecord job, String why) {
        if (job.replacedBy() != null || job.types().inner().isPresent()) {
            throw Refusal.wrongState(
                    "job " + job.id() + " has a copy in its place, or was inside a container; submit it anew");
        }
        tx.state().rules().queue(job.demand().queue());
        if (job.requireEnding().time() < tx.now() - tx.settings().accounting().keepVariables()) {
            tx.context().history().requireVariables(job.spec());
        }
        Capacity.check(
                tx,
                job.user(),
                Footprint.ofJobs(1, Footprint.bytesOf(job.member().parameters()))
                        .plus(Footprint.of(job.spec())));
        List<Dependency> parents = Dependencies.stillPossible(tx, job.demand().dependencies());
        JobSpec spec = parents.equals(job.demand().dependencies())
                ? job.spec()
                : JobSubmitter.amend(tx, job.spec(), job.demand().withDependencies(parents), null);
        JobRecord.Standing standing =
                JobRecord.Standing.PLAIN.withRestarts(job.standing().restarts() + (job.run() == null ? 0 : 1));
        tx.move(
                job.unstarted().withSpec(spec).withStanding(standing),
                JobState.WAITING,
                "REQUEUE",
                "Back in the queue. " + why);
    }

    /** A job that should have gone on has not succeeded, whatever its last leg exited with. */
    private static JobRecord unfinished(JobRecord job, String why) {
        Ending ending = job.requireEnding();
        return wantsAnotherLeg(job)
                ? job.withEnding(new Ending(
                        ending.cause() == Ending.Cause.EXITED ? Ending.Cause.WALLTIME : ending.cause(),
                        null,
                        "It was interrupted, and cannot continue, since " + why,
                        ending.time()))
                : job;
    }

    /** Its command never started, through no fault of its own. */
    private static boolean triesAgain(JobRecord job) {
        Ending.Cause cause = job.requireEnding().cause();
        return cause == Ending.Cause.CACHE_FULL
                || (cause == Ending.Cause.LAUNCH_FAILURE && job.standing().failedLaunches() + 1 < MOST_LAUNCHES);
    }

    private static boolean wantsAnotherLeg(JobRecord job) {
        Ending.Cause cause = job.requireEnding().cause();
        boolean interrupted = INTERRUPTIONS.contains(cause)
                || (OWN_ENDS.contains(cause) && job.requireRun().checkpointed());
        return !job.spec().program().interactive()
                && (cause == Ending.Cause.REQUEUED
                        || (interrupted && job.types().continues())
                        || (cause == Ending.Cause.PREEMPTED && job.isDemoted())
                        || (job.types().requeue()
                                && (cause == Ending.Cause.NODE_FAILURE
                                        || (cause == Ending.Cause.PREEMPTED
                                                && job.spec().program().slurm() != null))));
    }

    private static boolean asksForACopy(JobRecord job) {
        Ending ending = job.requireEnding();
        return ending.cause() == Ending.Cause.PREEMPTED
                ? job.types().idempotent()
                : ending.cause() == Ending.Cause.EXITED && ending.exitStatus() == RESUBMIT_STATUS;
    }

    private static Optional<String> whyNoCopy(JobRecord job) {
        Ending ending = job.requireEnding();
        if (!job.types().idempotent()) {
            return Optional.of("the status 99 asks for that only in a job with -t idempotent");
        }
        if (job.spec().program().interactive() || job.demand().isReservation()) {
            return Optional.of("it was interactive or a reservation");
        }
        boolean brief = ending.cause() == Ending.Cause.EXITED
                && ending.time() - job.requireRun().timing().start() <= SHORTEST_RUN_TO_RESUBMIT;
        return brief
                ? Optional.of(
                        "it ran for no more than " + SHORTEST_RUN_TO_RESUBMIT + " s; oar requeue has no such limit")
                : Optional.empty();
    }
}
