package dev.oarlock.server.importing;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.request.JobPayload;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobDemandBuilder;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.JobSpecBuilder;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunClock;
import dev.oarlock.server.store.oar.OarJob;
import dev.oarlock.server.store.oar.OarRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stores the jobs that ended in OAR. What cannot be read of a request is simplified, so that no job is lost to it. */
final class FinishedJobImport {
    private static final Request ONE_CORE = Request.parse("core=1", notice -> {});

    /** The first of these that a job has an event of is why it ended. A walltime or a preemption also leaves a deletion. */
    private static final List<Ending.Cause> CAUSES = List.of(
            Ending.Cause.WALLTIME,
            Ending.Cause.PREEMPTED,
            Ending.Cause.WORKING_DIRECTORY,
            Ending.Cause.OUTPUT_FILES,
            Ending.Cause.RESERVATION_MISSED,
            Ending.Cause.DELETED);

    private final NodeImport nodes;
    private final ImportReport report;

    FinishedJobImport(NodeImport nodes, ImportReport report) {
        this.nodes = nodes;
        this.report = report;
    }

    /** With no id yet. */
    JobSpec spec(OarJob old, @Nullable Integer arraySize) {
        List<Request> requests = old.alternatives().stream()
                .map(one -> readable(old, () -> Request.parse(one.resources(), notice -> {}), ONE_CORE)
                        .withWalltime(Math.max(1, one.walltime())))
                .toList();
        List<Request> asked = requests.isEmpty() ? List.of(ONE_CORE.withWalltime(1)) : requests;
        JobDemand demand = JobDemandBuilder.builder()
                .queue(old.row().text("queue_name"))
                .alternatives(asked)
                .planned(asked)
                .filter(readable(old, () -> Filter.parse(old.condition()), Filter.ALWAYS))
                .types(new JobTypes(old.types()))
                .dependencies(old.dependencies())
                .reservedFor(old.reservedFor())
                .build();
        OarRow row = old.row();
        return JobSpecBuilder.builder()
                .user(row.text("job_user"))
                .name(row.text("job_name"))
                .project(row.text("project"))
                .demand(demand)
                .program(old.program())
                .firstJob(old.arrayId())
                .arraySize(arraySize)
                .build();
    }

    private <T> T readable(OarJob old, Supplier<T> parse, T simple) {
        try {
            return parse.get();
        } catch (Refusal refusal) {
            report.omit("the request of finished job", old.id(), "it cannot be read here. What the job held is kept");
            return simple;
        }
    }

    void store(Transaction tx, OarJob old, JobSpec spec) {
        Ending ending = ending(old);
        tx.put(old.waiting(stored(tx, old, spec))
                .with()
                .state(old.state())
                .run(old.ran() ? run(tx, old, ending) : null)
                .ending(ending)
                .build());
        List<Event> events = new ArrayList<>();
        for (OarRow change : old.states()) {
            JobState state = JobState.parse(change.text("job_state"));
            if (!state.isEnded()) {
                events.add(new Event(0, old.id(), change.number("date_start"), state, null, ""));
            }
        }
        old.events()
                .forEach(event -> events.add(new Event(
                        0, old.id(), event.number("date"), null, event.text("type"), event.text("description"))));
        // The totals take a job in at the event of its ending, so there is exactly one.
        events.add(new Event(0, old.id(), ending.time(), old.state(), null, "Imported from OAR"));
        events.sort(Comparator.comparingLong(Event::time));
        events.forEach(event -> tx.rows().add(event.withId(tx.nextId(IdCounters.Kind.EVENT))));
    }

    /** OAR leaves the stop time at 0 for a job that never started. */
    static long endOf(OarJob old) {
        return old.ran()
                ? old.row().number("stop_time")
                : old.states().stream()
                        .mapToLong(change -> change.number("date_start"))
                        .reduce(Math.max(1, old.row().number("submission_time")), Math::max);
    }

    private static Ending ending(OarJob old) {
        Integer status =
                old.row().text("exit_code").isEmpty() ? null : (int) old.row().number("exit_code");
        if (old.state() == JobState.TERMINATED) {
            return status == null
                    ? new Ending(Ending.Cause.COMPLETED, null, "Ended in OAR", endOf(old))
                    : new Ending(Ending.Cause.EXITED, status, "", endOf(old));
        }
        Set<String> types =
                old.events().stream().map(event -> event.text("type")).collect(Collectors.toSet());
        Optional<Ending.Cause> cause =
                CAUSES.stream().filter(one -> types.contains(one.event())).findFirst();
        return new Ending(
                cause.orElse(old.ran() ? Ending.Cause.NODE_FAILURE : Ending.Cause.LAUNCH_FAILURE),
                status,
                "Ended in error in OAR" + cause.map(one -> ": " + one.event()).orElse(""),
                endOf(old));
    }

    private Run run(Transaction tx, OarJob old, Ending ending) {
        List<OarJob.Alternative> alternatives = old.alternatives();
        int got = Math.max(
                0,
                alternatives.stream()
                        .map(OarJob.Alternative::moldable)
                        .toList()
                        .indexOf(old.row().number("assigned_moldable_job")));
        List<Run.Grant> grants = nodes.grants(old.resources());
        long start = old.row().number("start_time");
        Run run = Run.allocated(tx.nextId(IdCounters.Kind.RUN), new UUID(0, old.id()), grants, null)
                .alternative(got)
                .parent(old.container().orElse(null))
                .timing(RunClock.from(
                                start,
                                alternatives.isEmpty()
                                        ? 0
                                        : alternatives.get(got).walltime())
                        .withStartedAt(start))
                .release(new Run.Release(ending.time(), ending.cause()))
                .build();
        return run.withProgress(run.progress().withoutUnsent());
    }

    /** Gives an imported job's spec its id and its payload. */
    static JobSpec stored(Transaction tx, OarJob old, JobSpec spec) {
        JobSpec numbered = spec.withId(tx.nextId(IdCounters.Kind.SPEC));
        tx.rows().add(numbered, JobPayload.typed(old.row().text("initial_request")));
        return numbered;
    }
}
