package dev.oarlock.server.store;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Counters;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.Spec;
import dev.oarlock.server.state.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Jobs, put together with their specs, runs and reservations. */
final class JobTable {
    private static final String CHANGING = "spec_id, state, promotion, claimant, failed_launches, run_id, end_cause,"
            + " wait_status, end_message, ending_at, stopped_at, replaced_by, revision";
    private static final String INSERT = Sql.insert(
            "job", CHANGING + ", id, array_id, array_index, parameters, submitted_at, resubmit_of, stdout, stderr");
    private static final String UPDATE = Sql.update("job", CHANGING);

    private JobTable() {}

    static void write(Handle handle, ChangedRows rows, State stored, State after, long revision) {
        Counters last = stored.counters();
        Map<Long, Spec> specs = new TreeMap<>();
        List<JobRecord> added = new ArrayList<>();
        List<JobRecord> changed = new ArrayList<>();
        for (JobRecord job : rows.jobs()) {
            (job.id() > last.last(Counters.Kind.JOB) || rows.isImported(job.id()) ? added : changed).add(job);
            if (job.spec().id() > last.last(Counters.Kind.SPEC)) {
                specs.put(job.spec().id(), job.spec());
            }
        }
        SpecTable.insert(handle, specs.values());
        RunTable.write(handle, rows.runs(), last.last(Counters.Kind.RUN), after.nodes());
        ReservationTable.write(handle, rows.jobs(), stored.jobs());
        Sql.batch(
                handle,
                INSERT,
                added,
                job -> Sql.joined(
                        changing(job, revision),
                        Sql.row(
                                job.member().array(),
                                job.member().index(),
                                job.member().parameters(),
                                job.submitTime(),
                                job.resubmitOf(),
                                job.stdout(),
                                job.stderr())));
        Sql.batch(handle, UPDATE, changed, job -> changing(job, revision));
    }

    private static List<?> changing(JobRecord job, long revision) {
        JobRecord.Standing standing = job.standing();
        Run run = job.run();
        Ending ending = job.ending();
        return Sql.row(
                job.spec().id(),
                job.state().text(),
                standing.promotion(),
                standing.claimant(),
                standing.failedLaunches(),
                run == null ? null : run.id(),
                ending == null ? null : ending.cause().name(),
                ending == null ? null : ending.waitStatus(),
                ending == null ? null : ending.message(),
                ending == null ? null : ending.time(),
                Absence.orZero(job.stopTime()),
                job.replacedBy(),
                revision,
                job.id());
    }

    /** A row of the table, before the rows that it refers to are read. */
    private record Line(
            long id,
            long spec,
            JobRecord.Member member,
            long submitTime,
            @Nullable Long resubmitOf,
            JobState state,
            JobRecord.Standing standing,
            long run,
            @Nullable Ending ending,
            @Nullable Long replacedBy) {}

    /**
     * The jobs that a condition selects, by id.
     *
     * @param known supplies the specs and allocations that were read before, which cannot have changed
     */
    static List<JobRecord> read(Handle handle, String condition, List<?> values, Jobs known) {
        List<Line> lines = new ArrayList<>();
        Sql.each(handle, "SELECT * FROM job WHERE " + condition, values, row -> lines.add(line(row)));
        return assemble(handle, lines, known);
    }

    static List<JobRecord> read(Handle handle, Set<Long> ids) {
        List<Line> lines = new ArrayList<>();
        Sql.eachAmong(handle, "SELECT * FROM job WHERE id BETWEEN ? AND ?", ids, row -> {
            if (ids.contains(row.getLong("id"))) {
                lines.add(line(row));
            }
        });
        return assemble(handle, lines, Jobs.NONE);
    }

    private static List<JobRecord> assemble(Handle handle, List<Line> lines, Jobs known) {
        lines.sort(Comparator.comparingLong(Line::id));
        Map<Long, Spec> specs = specs(handle, lines, known);
        Map<Long, Run> runs = runs(handle, lines, known);
        List<JobRecord> jobs = new ArrayList<>();
        for (Line line : lines) {
            Spec spec = Objects.requireNonNull(specs.get(line.spec()), "a job has no spec");
            JobRecord.Booking booking = spec.demand().isReservation() ? ReservationTable.read(handle, line.id()) : null;
            jobs.add(new JobRecord(
                    line.id(),
                    spec,
                    line.member(),
                    line.submitTime(),
                    line.resubmitOf(),
                    line.state(),
                    line.standing(),
                    booking,
                    runs.get(line.run()),
                    line.ending(),
                    line.replacedBy()));
        }
        return jobs;
    }

    private static Map<Long, Spec> specs(Handle handle, List<Line> lines, Jobs known) {
        Map<Long, Spec> specs = new HashMap<>();
        Set<Long> unknown = new HashSet<>();
        lines.stream()
                .map(Line::spec)
                .distinct()
                .forEach(id -> known.spec(id).ifPresentOrElse(spec -> specs.put(id, spec), () -> unknown.add(id)));
        SpecTable.read(handle, unknown).forEach(specs::putIfAbsent);
        return specs;
    }

    private static Map<Long, Run> runs(Handle handle, List<Line> lines, Jobs known) {
        Set<Long> ids = new HashSet<>();
        Map<Long, List<Run.Grant>> grants = new HashMap<>();
        for (Line line : lines) {
            if (line.run() != 0) {
                ids.add(line.run());
                known.get(line.id()).map(JobRecord::run).ifPresent(run -> grants.put(run.id(), run.grants()));
            }
        }
        return RunTable.read(handle, ids, grants);
    }

    private static Line line(ResultSet row) throws SQLException {
        String cause = row.getString("end_cause");
        Ending ending = cause == null
                ? null
                : new Ending(
                        Ending.Cause.valueOf(cause),
                        row.getObject("wait_status", Integer.class),
                        row.getString("end_message"),
                        row.getLong("ending_at"));
        return new Line(
                row.getLong("id"),
                row.getLong("spec_id"),
                new JobRecord.Member(row.getLong("array_id"), row.getInt("array_index"), row.getString("parameters")),
                row.getLong("submitted_at"),
                row.getObject("resubmit_of", Long.class),
                JobState.parse(row.getString("state")),
                new JobRecord.Standing(
                        row.getLong("promotion"), row.getBoolean("claimant"), row.getInt("failed_launches")),
                row.getLong("run_id"),
                ending,
                row.getObject("replaced_by", Long.class));
    }
}
