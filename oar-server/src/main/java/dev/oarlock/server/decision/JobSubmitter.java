package dev.oarlock.server.decision;

import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.JobPayload;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Footprint;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.ParameterLines;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Stores new jobs. */
public final class JobSubmitter {
    private JobSubmitter() {}

    /**
     * Returns the spec as it was stored, which tells the ids. The jobs of a large array follow in later decisions, through a crash too.
     */
    public static JobSpec submit(Transaction tx, JobSpec admitted, JobRequest request, ZoneId zone) {
        long id = tx.nextId(IdCounters.Kind.SPEC);
        ArrayTasks.split(id, request.array().parameters()).stream().skip(1).forEach(tx.rows()::add);
        return submitAs(tx, id, admitted, request, zone);
    }

    /** The same, once the parameters are stored under the id that the spec is to have. */
    public static JobSpec submitAs(Transaction tx, long id, JobSpec admitted, JobRequest request, ZoneId zone) {
        List<String> lines = request.array().parameters();
        Footprint jobs = Footprint.ofJobs(admitted.jobCount(), new ParameterLines(lines).bytes());
        JobSpec spec = accept(
                tx,
                (request.singleton() ? afterNamesakes(tx, admitted) : admitted).withId(id),
                request.payload(),
                jobs);
        if (spec.demand().isReservation()) {
            reserve(
                    tx,
                    JobRecord.waiting(
                            spec.firstJob(), spec, new JobRecord.ArrayPlace(spec.firstJob(), 1, ""), tx.now()),
                    zone);
            return spec;
        }
        List<ArrayTask.Parameters> parameters = ArrayTasks.split(spec.id(), lines);

        Ending ending = Dependencies.missed(tx, spec.demand().dependencies()).orElse(null);
        ArrayTasks.store(
                tx,
                spec,
                new ArrayTask(
                        spec.id(),
                        spec.user(),
                        tx.now(),
                        request.held(),
                        false,
                        spec.jobCount(),
                        jobs.heapBytes(),
                        ending),
                parameters.stream().findFirst().map(ArrayTask.Parameters::parameters));
        return spec;
    }

    /** The jobs of an array are each other's namesakes too. */
    private static JobSpec afterNamesakes(Transaction tx, JobSpec spec) {
        List<Dependency> parents = new ArrayList<>(spec.demand().dependencies());
        parents.addAll(Dependencies.onNamesakes(tx, spec));
        return spec.withDemand(spec.demand().withDependencies(parents).withArrayCap(spec.isArray() ? 1 : null));
    }

    /** Stores a copy of a finished job, with its parameters and its index. */
    public static JobSpec copy(Transaction tx, JobSpec admitted, JobPayload payload, JobRecord original) {
        JobRecord.ArrayPlace was = original.member();
        JobDemand demand = admitted.demand()
                .withDependencies(
                        Dependencies.stillPossible(tx, admitted.demand().dependencies()));
        JobSpec spec = accept(
                tx,
                admitted.withId(tx.nextId(IdCounters.Kind.SPEC)).withDemand(demand),
                payload,
                Footprint.ofJobs(1, Footprint.bytesOf(was.parameters())));
        JobRecord.ArrayPlace member = new JobRecord.ArrayPlace(spec.firstJob(), was.index(), was.parameters());
        tx.add(
                JobRecord.waiting(spec.firstJob(), spec, member, tx.now()).withResubmitOf(original.id()),
                "Submitted by " + spec.user());
        return spec;
    }

    /** Makes the last checks, and gives out the jobs' ids. */
    private static JobSpec accept(Transaction tx, JobSpec asked, JobPayload payload, Footprint jobs) {
        tx.state().rules().queue(asked.demand().queue());
        Capacity.check(tx, asked.user(), jobs.plus(Footprint.of(asked)));
        JobDemand demand = asked.demand()
                .withDependencies(Dependencies.resolve(tx, asked.demand().dependencies()));
        checkContainer(tx, asked);
        JobSpec spec = asked.with()
                .firstJob(tx.nextIds(IdCounters.Kind.JOB, asked.jobCount()))
                .demand(demand)
                .build();
        tx.rows().add(spec, payload);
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

    /** Submits to a transaction that is thrown away, and returns the first job. */
    public static JobRecord tryOut(Transaction tx, JobSpec admitted, JobRequest request, ZoneId zone) {
        Transaction scratch = new Transaction(tx.state(), tx.now(), tx.context());
        return scratch.job(submit(scratch, admitted, request, zone).firstJob());
    }

    /** The same, and refuses a job that would fail at once. */
    public static Rehearsal rehearse(Transaction tx, JobSpec admitted, JobRequest request, ZoneId zone) {
        JobRecord job = tryOut(tx, admitted, request, zone);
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
        JobRecord copy = copyInPlace(tx, job, job.spec(), "RESUBMIT_JOB_AUTOMATICALLY");
        tx.put(copy.withStanding(copy.standing().withRestored(job.standing().restored())));
        return job.withReplacedBy(copy.id());
    }

    /** The same for a finished job, at its owner's wish. Returns the copy's id. */
    public static long retry(Transaction tx, JobRecord job, JobSpec spec) {
        Capacity.check(
                tx,
                job.user(),
                Footprint.ofJobs(1, Footprint.bytesOf(job.member().parameters())));
        long copy = copyInPlace(tx, job, spec, "RESUBMIT_JOB").id();
        tx.put(job.withReplacedBy(copy));
        return copy;
    }

    /** The spec that the copies of a retry share. Refuses one whose condition can no longer be met. */
    public static JobSpec forRetry(Transaction tx, JobSpec admitted, @Nullable KeptScript script) {
        checkContainer(tx, admitted);
        Capacity.check(tx, admitted.user(), Footprint.of(admitted));
        return amend(
                tx,
                admitted,
                admitted.demand()
                        .withDependencies(
                                Dependencies.stillPossible(tx, admitted.demand().dependencies())),
                script);
    }

    /** A new spec for jobs that are stored already. It has a payload of its own only if the script changes. */
    public static JobSpec amend(Transaction tx, JobSpec spec, JobDemand demand, @Nullable KeptScript script) {
        JobSpec amended = spec.amended(tx.nextId(IdCounters.Kind.SPEC), demand);
        if (script == null) {
            return amended;
        }
        JobPayload payload =
                tx.context().history().payload(spec).withScript(script).withKey(null);
        JobSpec apart = amended.withAmends(null).withPayloadBytes(payload.bytes());
        tx.rows().add(apart, payload);
        return apart;
    }

    private static JobRecord copyInPlace(Transaction tx, JobRecord job, JobSpec spec, String eventType) {
        JobRecord copy = JobRecord.waiting(tx.nextId(IdCounters.Kind.JOB), spec, job.member(), tx.now())
                .withResubmitOf(job.id());
        tx.add(copy, "Submitted again in the place of job " + job.id());
        tx.event(job, eventType, "Submitted again as job " + copy.id());
        Dependencies.redirect(tx, job.id(), copy.id());
        return copy;
    }
}
