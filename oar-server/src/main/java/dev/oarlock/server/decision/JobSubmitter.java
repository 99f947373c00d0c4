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
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import java.time.ZoneId;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stores new jobs. */
public final class JobSubmitter {
    private JobSubmitter() {}

    /** Returns the spec as it was stored, which tells the ids. */
    public static JobSpec submit(Transaction tx, JobSpec admitted, JobRequest request, ZoneId zone) {
        return store(tx, admitted, zone, spec -> members(spec, request, tx.now()));
    }

    /** Stores a copy of a finished job, with its parameters and its index. */
    public static JobSpec copy(Transaction tx, JobSpec admitted, JobRecord original, ZoneId zone) {
        return store(tx, admitted, zone, spec -> {
            JobRecord.ArrayPlace member = new JobRecord.ArrayPlace(
                    spec.firstJob(),
                    original.member().index(),
                    original.member().parameters());
            return Stream.of(
                    JobRecord.waiting(spec.firstJob(), spec, member, tx.now()).withResubmitOf(original.id()));
        });
    }

    private static Stream<JobRecord> members(JobSpec spec, JobRequest request, long now) {
        return IntStream.range(0, spec.jobCount()).mapToObj(at -> {
            JobRecord.ArrayPlace member = new JobRecord.ArrayPlace(
                    spec.firstJob(), at + 1, request.array().parametersAt(at));
            JobRecord job = JobRecord.waiting(spec.firstJob() + at, spec, member, now);
            return request.held() ? job.withState(JobState.HOLD) : job;
        });
    }

    private static JobSpec store(
            Transaction tx, JobSpec asked, ZoneId zone, Function<JobSpec, Stream<JobRecord>> jobs) {
        tx.state().rules().queue(asked.demand().queue());
        int most = tx.settings().limits().jobsPerUser();
        if (tx.jobs().countOf(asked.user()) + (long) asked.jobCount() > most) {
            throw Refusal.pastLimit(asked.user() + " would have more unfinished jobs than the limit of " + most
                    + " (max_jobs_per_user); wait for some to end, or delete some");
        }
        JobDemand demand = asked.demand()
                .withDependencies(Dependencies.resolve(tx, asked.demand().dependencies()));
        checkContainer(tx, asked);
        Optional<JobRecord> failedParent = Dependencies.alreadyFailed(tx, demand.dependencies());
        JobSpec spec = asked.with()
                .id(tx.nextId(IdCounters.Kind.SPEC))
                .firstJob(tx.nextIds(IdCounters.Kind.JOB, asked.jobCount()))
                .demand(demand)
                .build();
        jobs.apply(spec).forEach(job -> {
            JobRecord stored =
                    demand.isReservation() ? reserve(tx, job, zone) : tx.add(job, "Submitted by " + spec.user());
            failedParent.ifPresent(
                    parent -> JobFinisher.stop(tx, stored, Ending.Cause.DEPENDENCY, Dependencies.failure(parent)));
        });
        return spec;
    }

    /** A job that was not stored, and the plan that it would have joined. */
    public record Rehearsal(JobRecord job, Snapshot snapshot, long now) {
        /** It can take long, so it belongs off the controller's thread. */
        public Explanation explain(Planner planner) {
            return job.booking() == null
                    ? planner.dryRun(snapshot, now, PlannerInput.job(job))
                    : planner.explain(withJob(), now, job.id()).orElseThrow();
        }

        /** The snapshot as it would be once the job was stored. */
        public Snapshot withJob() {
            Workload with = new Workload(snapshot);
            JobRecord.ReservedPlace booking = job.booking();
            if (booking == null) {
                with.put(PlannerInput.job(job));
            } else {
                with.put(PlannerInput.reservation(job, booking));
            }
            return with.snapshot();
        }
    }

    /** Submits the first job of a request to a transaction that is thrown away. */
    public static Rehearsal rehearse(Transaction tx, JobSpec admitted, JobRequest request, ZoneId zone) {
        Transaction scratch = new Transaction(tx.state(), tx.now(), tx.context());
        JobRecord job = scratch.job(store(
                        scratch,
                        admitted,
                        zone,
                        spec -> members(spec, request, tx.now()).limit(1))
                .firstJob());
        Ending ending = job.ending();
        if (ending != null) {
            throw Refusal.impossible("the job would fail at once. " + ending.message());
        }
        return new Rehearsal(job, tx.context().snapshot(), tx.now());
    }

    private static void checkContainer(Transaction tx, JobSpec spec) {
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
                        PlannerInput.job(job),
                        job.demand().reservedStart());
        JobRecord booked = tx.add(job.withBooking(booking(answer, zone)), "Submitted by " + job.user());
        JobRecord checked = tx.move(booked, JobState.TO_ACK_RESERVATION, "The reservation fits");
        return tx.move(checked, JobState.WAITING, "The reservation is accepted");
    }

    /** Refuses a reservation that was not accepted, and says when it could be. */
    public static JobRecord.ReservedPlace booking(Acceptance answer, ZoneId zone) {
        if (answer instanceof Acceptance.Refused refused) {
            String fix = refused.earliest().isPresent()
                    ? " This reservation could run at "
                            + Dates.text(refused.earliest().getAsLong(), zone) + "."
                    : "";
            throw Refusal.conflict(refused.cause() + fix);
        }
        Reservation accepted = ((Acceptance.Accepted) answer).reservation();
        return new JobRecord.ReservedPlace(accepted.alternative(), accepted.allocation());
    }

    /** Submits an idempotent job again. The copy takes its place in its array, and as a parent. */
    static JobRecord replace(Transaction tx, JobRecord job) {
        JobRecord copy = JobRecord.waiting(tx.nextId(IdCounters.Kind.JOB), job.spec(), job.member(), tx.now())
                .withResubmitOf(job.id());
        tx.add(copy, "Submitted again in the place of job " + job.id());
        tx.event(job, "RESUBMIT_JOB_AUTOMATICALLY", "Submitted again as job " + copy.id());
        Dependencies.redirect(tx, job.id(), copy.id());
        return job.withReplacedBy(copy.id());
    }
}
