package dev.oarlock.server.accounting;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Sql;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Adds ended jobs to the totals. A job has one event of its ending, and the one writer commits events in the order of
 * their ids, so a mark in that table divides the jobs that have been added from those that have not.
 */
final class RollUp {
    private static final int EVENTS_AT_ONCE = 20_000;
    private static final List<UsageColumn> MEASURED = List.of(
            UsageColumn.CPU_SECONDS,
            UsageColumn.GPU_MEASURED_SECONDS,
            UsageColumn.GPU_BUSY_SECONDS,
            UsageColumn.GPU_IDLE_SECONDS,
            UsageColumn.GPU_JOULES);

    private final Database database;
    private final ZoneId zone;

    /** One transaction's work: how many jobs it added, and whether more may be left. */
    record Step(int jobs, boolean more) {}

    RollUp(Database database, ZoneId zone) {
        this.database = database;
        this.zone = zone;
    }

    Step addHeld() {
        return advance("held_through", Long.MAX_VALUE, (handle, jobs) -> {
            Additions additions = new Additions(zone);
            long previous = 0;
            for (EndedRun run : EndedRun.ofJobs(handle, jobs)) {
                if (run.job() != previous) {
                    additions.started(run);
                }
                additions.held(run);
                previous = run.job();
            }
            return additions;
        });
    }

    /** For the jobs that had ended by a time. */
    Step addMeasured(long endedBy) {
        return advance("measured_through", endedBy, (handle, jobs) -> {
            Map<String, Map<UsageColumn, Double>> byRun = new HashMap<>();
            Set<Long> measured = new HashSet<>();
            Sql.eachAmong(handle, "SELECT * FROM run_usage WHERE job_id BETWEEN ? AND ?", jobs, row -> {
                measured.add(row.getLong("job_id"));
                Map<UsageColumn, Double> sums =
                        byRun.computeIfAbsent(row.getString("run_uuid"), run -> new EnumMap<>(UsageColumn.class));
                for (UsageColumn measure : MEASURED) {
                    sums.merge(measure, row.getDouble(measure.column()), Double::sum);
                }
            });
            measured.retainAll(jobs);
            Additions additions = new Additions(zone);
            EndedRun.ofJobs(handle, measured)
                    .forEach(run -> additions.measured(run, byRun.getOrDefault(run.uuid(), Map.of())));
            return additions;
        });
    }

    private record Line(long id, long job, long time, boolean ends) {}

    private Step advance(String mark, long until, BiFunction<Handle, Set<Long>, Additions> work) {
        return database.jdbi().inTransaction(handle -> {
            long from = handle.select("SELECT " + mark + " FROM accounting_mark")
                    .mapTo(Long.class)
                    .one();
            // A scan may meet rows that were committed after it began, and miss lower ones of the same transaction.
            long committed = handle.select("SELECT last_event FROM leader")
                    .mapTo(Long.class)
                    .one();
            List<Line> lines = handle
                    .select(
                            "SELECT id, job_id, logged_at, state FROM job_event WHERE id > ? AND id <= ? ORDER BY id LIMIT "
                                    + EVENTS_AT_ONCE,
                            from,
                            committed)
                    .map((row, context) ->
                            new Line(row.getLong(1), row.getLong(2), row.getLong(3), isEnd(row.getString(4))))
                    .list()
                    .stream()
                    .takeWhile(line -> !line.ends() || line.time() <= until)
                    .toList();
            if (lines.isEmpty()) {
                return new Step(0, false);
            }
            String move = "UPDATE accounting_mark SET " + mark + " = ? WHERE " + mark + " = ?";
            if (handle.execute(move, lines.get(lines.size() - 1).id(), from) == 0) {
                // Another server has just added the same jobs.
                return new Step(0, true);
            }
            Set<Long> jobs = lines.stream().filter(Line::ends).map(Line::job).collect(Collectors.toSet());
            work.apply(handle, jobs).write(handle);
            return new Step(jobs.size(), lines.size() == EVENTS_AT_ONCE);
        });
    }

    private static boolean isEnd(@Nullable String state) {
        return JobState.TERMINATED.text().equals(state) || JobState.ERROR.text().equals(state);
    }
}
