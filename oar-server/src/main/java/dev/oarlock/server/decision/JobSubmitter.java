package dev.oarlock.server.decision;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import dev.oarlock.server.state.Counters;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Spec;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Stores new jobs. */
public final class JobSubmitter {
    private JobSubmitter() {}

    /**
     * An admitted submission.
     *
     * @param spec with no ids yet, and dependencies that name only a job
     * @param parameters one for each job, or none
     * @param original the job that it is a copy of
     */
    public record Draft(
            Spec spec,
            List<String> parameters,
            boolean held,
            @Nullable JobRecord original) {
        int count() {
            return Math.max(1, spec.arraySize());
        }
    }

    /** Returns the spec as it was stored, which tells the ids. */
    public static Spec submit(Transaction tx, Draft draft, ZoneId zone) {
        return submit(tx, draft, draft.count(), zone);
    }

    private static Spec submit(Transaction tx, Draft draft, int count, ZoneId zone) {
        Spec asked = draft.spec();
        tx.state().rules().queue(asked.demand().queue());
        int most = tx.settings().limits().jobsPerUser();
        if (tx.jobs().countOf(asked.user()) + (long) draft.count() > most) {
            throw new Refusal(
                    Refusal.Kind.LIMIT,
                    asked.user() + " would have more unfinished jobs than the limit of " + most
                            + " (max_jobs_per_user); wait for some to end, or delete some");
        }
        JobDemand demand =
                asked.demand().after(Parents.resolve(tx, asked.demand().dependencies()));
        checkContainer(tx, asked);
        Optional<JobRecord> failedParent = Parents.alreadyFailed(tx, demand.dependencies());
        long first = tx.nextIds(Counters.Kind.JOB, draft.count());
        Spec spec = new Spec(
                tx.nextId(Counters.Kind.SPEC),
                asked.user(),
                asked.name(),
                asked.project(),
                demand,
                asked.program(),
                first,
                asked.arraySize(),
                asked.commandLine(),
                asked.key());
        for (int at = 0; at < count; at++) {
            JobRecord job = job(draft, spec, at, tx.now());
            if (demand.isReservation()) {
                job = reserve(tx, job, zone);
            } else {
                job = tx.add(draft.held() ? job.with(JobState.HOLD) : job, "Submitted by " + spec.user());
            }
            if (failedParent.isPresent()) {
                JobFinisher.stop(tx, job, Ending.Cause.DEPENDENCY, Parents.failure(failedParent.get()));
            }
        }
        return spec;
    }

    /** A job that was not stored, and the plan that it would have joined. */
    public record Rehearsal(JobRecord job, Snapshot snapshot, long now) {
        /** It can take long, so it belongs off the controller's thread. */
        public Explanation explain(Planner planner) {
            return job.booking() == null
                    ? planner.dryRun(snapshot, now, Planned.job(job))
                    : planner.explain(withJob(), now, job.id()).orElseThrow();
        }

        /** The snapshot as it would be once the job was stored. */
        public Snapshot withJob() {
            Workload with = new Workload(snapshot);
            JobRecord.Booking booking = job.booking();
            if (booking == null) {
                with.put(Planned.job(job));
            } else {
                with.put(Planned.reservation(job, booking));
            }
            return with.snapshot();
        }
    }

    /** Submits the first job of a draft to a transaction that is thrown away. */
    public static Rehearsal rehearse(Transaction tx, Draft draft, ZoneId zone) {
        Transaction scratch = new Transaction(tx.state(), tx.now(), tx.context());
        JobRecord job = scratch.job(submit(scratch, draft, 1, zone).firstJob());
        Ending ending = job.ending();
        if (ending != null) {
            throw new Refusal(Refusal.Kind.IMPOSSIBLE, "the job would fail at once. " + ending.message());
        }
        return new Rehearsal(job, tx.context().snapshot(), tx.now());
    }

    private static JobRecord job(Draft draft, Spec spec, int at, long now) {
        JobRecord original = draft.original();
        String parameters =
                draft.parameters().isEmpty() ? "" : draft.parameters().get(at);
        int index = original == null ? at + 1 : original.member().index();
        return JobRecord.waiting(
                spec.firstJob() + at,
                spec,
                new JobRecord.Member(spec.firstJob(), index, parameters),
                now,
                original == null ? 0 : original.id());
    }

    private static void checkContainer(Transaction tx, Spec spec) {
        OptionalLong inner = spec.demand().types().inner();
        if (inner.isEmpty()) {
            return;
        }
        long id = inner.getAsLong();
        JobRecord container = tx.jobs()
                .get(id)
                .filter(job -> job.types().container() && job.state() != JobState.FINISHING)
                .orElseThrow(
                        () -> new Refusal(
                                Refusal.Kind.ADMISSION,
                                "job " + id
                                        + " is not a container that waits or runs; submit one with -t container, and give its id"));
        if (spec.demand().isReservation() && !container.demand().isReservation()) {
            throw new Refusal(
                    Refusal.Kind.ADMISSION,
                    "an inner job can be a reservation only if its container is one; leave out -r");
        }
    }

    /** Stores a new job that is an advance reservation, or refuses it. */
    public static JobRecord reserve(Transaction tx, JobRecord job, ZoneId zone) {
        DecisionContext around = tx.context();
        Acceptance answer = around.planner()
                .reserve(
                        around.snapshot(),
                        tx.now(),
                        Planned.job(job),
                        job.demand().reservedFor());
        JobRecord booked = tx.add(job.with(booking(answer, zone)), "Submitted by " + job.user());
        JobRecord checked = tx.move(booked, JobState.TO_ACK_RESERVATION, "The reservation fits");
        return tx.move(checked, JobState.WAITING, "The reservation is accepted");
    }

    /** Refuses a reservation that was not accepted, and says when it could be. */
    public static JobRecord.Booking booking(Acceptance answer, ZoneId zone) {
        if (answer instanceof Acceptance.Refused refused) {
            String fix = refused.earliest().isPresent()
                    ? " This reservation could run at "
                            + Dates.text(refused.earliest().getAsLong(), zone) + "."
                    : "";
            throw new Refusal(Refusal.Kind.CONFLICT, refused.cause() + fix);
        }
        Reservation accepted = ((Acceptance.Accepted) answer).reservation();
        return new JobRecord.Booking(accepted.alternative(), accepted.allocation());
    }

    /** Submits an idempotent job again. The copy takes its place in its array, and as a parent. */
    static JobRecord replace(Transaction tx, JobRecord job) {
        JobRecord copy = JobRecord.waiting(tx.nextId(Counters.Kind.JOB), job.spec(), job.member(), tx.now(), job.id());
        tx.add(copy, "Submitted again in the place of job " + job.id());
        tx.event(job, "RESUBMIT_JOB_AUTOMATICALLY", "Submitted again as job " + copy.id());
        Parents.redirect(tx, job.id(), copy.id());
        return job.withReplacement(copy.id());
    }
}
