package dev.oarlock.server.store.accounting;

import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.SqlWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jdbi.v3.core.Handle;

/** Deletes ended jobs that are in the totals. An array goes when all of it can, so no live job loses its spec. */
public final class JobPurge {
    private static final int AT_ONCE = 500;
    private static final String OLD_ARRAY = """
            SELECT COUNT(*) FROM job j WHERE j.array_id = ? AND (j.stopped_at = 0 OR j.stopped_at >= ? OR EXISTS (
                SELECT 1 FROM job_event e WHERE e.job_id = j.id AND e.id > ? AND e.state IS NOT NULL))
            """;
    private static final List<String> OF_JOB =
            List.of("job_event", "job_step", "run_usage", "run_sample", "run", "reservation", "prediction");
    private static final List<String> OF_SPEC = List.of("spec_private", "spec_request", "spec_type", "spec_dependency");

    private final Database database;
    private final BooleanSupplier stopping;

    public JobPurge(Database database, BooleanSupplier stopping) {
        this.database = database;
        this.stopping = stopping;
    }

    /** Returns how many jobs went. It works in small transactions, so that the controller never waits long. */
    public long before(long time) {
        return database.jdbi().withHandle(handle -> {
            long counted = handle.select(
                            "SELECT LEAST(held_through, measured_through, models_through) FROM accounting_mark")
                    .mapTo(Long.class)
                    .one();
            List<Long> arrays =
                    ids(handle, "SELECT DISTINCT array_id FROM job WHERE stopped_at > 0 AND stopped_at < ?", time);
            List<Long> jobs = new ArrayList<>();
            long deleted = 0;
            for (long array : arrays) {
                if (stopping.getAsBoolean()) {
                    break;
                }
                if (handle.select(OLD_ARRAY, array, time, counted)
                                .mapTo(Long.class)
                                .one()
                        == 0) {
                    jobs.addAll(ids(handle, "SELECT id FROM job WHERE array_id = ?", array));
                }
                if (jobs.size() >= AT_ONCE) {
                    deleted += deleteJobs(jobs, time);
                    jobs.clear();
                }
            }
            deleted += deleteJobs(jobs, time);
            if (deleted > 0) {
                deleteSpecs(handle);
            }
            return deleted;
        });
    }

    private int deleteJobs(List<Long> all, long before) {
        inGroups(all, (handle, jobs) -> {
            handle.execute("UPDATE accounting_mark SET purged_before = GREATEST(purged_before, ?)", before);
            List<Long> runs = new ArrayList<>();
            jobs.forEach(job -> runs.addAll(ids(handle, "SELECT id FROM run WHERE job_id = ?", job)));
            delete(handle, "allocation", "run_id", runs);
            OF_JOB.forEach(table -> delete(handle, table, "job_id", jobs));
            delete(handle, "job", "id", jobs);
        });
        return all.size();
    }

    /** Every spec of an array, amended ones included, has the array's id as its first job. */
    private void deleteSpecs(Handle connection) {
        // A spec and its first job are committed together, but one scan need not see both.
        long last = connection
                .select("SELECT last_spec FROM leader")
                .mapTo(Long.class)
                .one();
        List<Long> unused = ids(
                connection,
                "SELECT id FROM spec s WHERE id <= ? AND NOT EXISTS (SELECT 1 FROM job j WHERE j.array_id = s.first_job_id)",
                last);
        inGroups(unused, (handle, specs) -> {
            if (!stopping.getAsBoolean()) {
                OF_SPEC.forEach(table -> delete(handle, table, "spec_id", specs));
                delete(handle, "spec", "id", specs);
            }
        });
    }

    private void inGroups(List<Long> ids, BiConsumer<Handle, List<Long>> work) {
        for (int start = 0; start < ids.size(); start += AT_ONCE) {
            List<Long> group = ids.subList(start, Math.min(ids.size(), start + AT_ONCE));
            database.write(handle -> work.accept(handle, group));
        }
    }

    private static void delete(Handle handle, String table, String column, List<Long> ids) {
        new SqlWriter(handle).executeEach("DELETE FROM " + table + " WHERE " + column + " = ?", ids, List::of);
    }

    private static List<Long> ids(Handle handle, String sql, long value) {
        return handle.select(sql, value).mapTo(Long.class).list();
    }
}
