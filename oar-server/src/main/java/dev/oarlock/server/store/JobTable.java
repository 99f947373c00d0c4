package dev.oarlock.server.store;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/** Jobs, put together with their specs, runs and reservations. */
final class JobTable {
    private static final RecordTable<JobRow> JOBS =
            RecordTable.of("job", JobRow.class).blankForNull("stopped_at");

    /** The output files and the stop time follow from the rest, and are for queries. */
    record JobRow(
            long id,
            long specId,
            @Nested JobRecord.ArrayPlace member,
            long submittedAt,
            @Nullable Long resubmitOf,
            String stdout,
            String stderr,
            JobState state,
            @Nested JobRecord.Standing standing,
            @Nullable Long runId,
            @Nested @Nullable Ending ending,
            @Nullable Long stoppedAt,
            @Nullable Long replacedBy,
            long revision) {
        static JobRow of(JobRecord job, long revision) {
            Run run = job.run();
            return new JobRow(
                    job.id(),
                    job.spec().id(),
                    job.member(),
                    job.submitTime(),
                    job.resubmitOf(),
                    job.stdout(),
                    job.stderr(),
                    job.state(),
                    job.standing(),
                    run == null ? null : run.id(),
                    job.ending(),
                    job.stopTime(),
                    job.replacedBy(),
                    revision);
        }

        JobRecord with(JobSpec spec, JobRecord.@Nullable ReservedPlace booking, @Nullable Run run) {
            return new JobRecord(
                    id, spec, member, submittedAt, resubmitOf, state, standing, booking, run, ending, replacedBy);
        }
    }

    private JobTable() {}

    static void write(SqlWriter out, ChangedRows rows, State stored, State after, long revision) {
        IdCounters last = stored.counters();
        Map<Long, JobSpec> specs = new TreeMap<>();
        List<JobRow> added = new ArrayList<>();
        List<JobRow> changed = new ArrayList<>();
        for (JobRecord job : rows.jobs()) {
            (job.id() > last.last(IdCounters.Kind.JOB) || rows.isMarkedNew(job.id()) ? added : changed)
                    .add(JobRow.of(job, revision));
            if (job.spec().id() > last.last(IdCounters.Kind.SPEC)
                    || rows.payloads().containsKey(job.spec().id())) {
                specs.put(job.spec().id(), job.spec());
            }
        }
        SpecTable.insert(out, specs.values(), rows.payloads());
        RunTable.write(out, rows.runs(), last.last(IdCounters.Kind.RUN), after.nodes());
        ReservationTable.write(out, rows.jobs(), stored.jobs());
        JOBS.insert(out, added);
        JOBS.update(out, changed, "id");
    }

    /**
     * The jobs that a condition selects, by id.
     *
     * @param known supplies the specs and allocations that were read before, which cannot have changed
     */
    static List<JobRecord> read(Handle handle, String condition, List<?> values, Jobs known) {
        return assemble(handle, JOBS.where(handle, condition, values.toArray()), known);
    }

    static List<JobRecord> read(Handle handle, Set<Long> ids) {
        return assemble(handle, JOBS.byId(handle, ids).values(), Jobs.NONE);
    }

    private static List<JobRecord> assemble(Handle handle, Collection<JobRow> rows, Jobs known) {
        Map<Long, JobSpec> specs = specs(handle, rows, known);
        Map<Long, Run> runs = runs(handle, rows, known);
        return rows.stream()
                .sorted(Comparator.comparingLong(JobRow::id))
                .map(row -> {
                    JobSpec spec = Objects.requireNonNull(specs.get(row.specId()), "a job has no spec");
                    return row.with(
                            spec,
                            spec.demand().isReservation() ? ReservationTable.read(handle, row.id()) : null,
                            runs.get(row.runId()));
                })
                .toList();
    }

    private static Map<Long, JobSpec> specs(Handle handle, Collection<JobRow> rows, Jobs known) {
        Map<Long, JobSpec> specs = new HashMap<>();
        Set<Long> unknown = new HashSet<>();
        rows.stream()
                .map(JobRow::specId)
                .distinct()
                .forEach(id -> known.spec(id).ifPresentOrElse(spec -> specs.put(id, spec), () -> unknown.add(id)));
        specs.putAll(SpecTable.read(handle, unknown));
        return specs;
    }

    private static Map<Long, Run> runs(Handle handle, Collection<JobRow> rows, Jobs known) {
        Set<Long> ids = new HashSet<>();
        Map<Long, List<Run.Grant>> grants = new HashMap<>();
        for (JobRow row : rows) {
            if (row.runId() != null) {
                ids.add(row.runId());
                known.get(row.id()).map(JobRecord::run).ifPresent(run -> grants.put(run.id(), run.grants()));
            }
        }
        return RunTable.read(handle, ids, grants);
    }
}
