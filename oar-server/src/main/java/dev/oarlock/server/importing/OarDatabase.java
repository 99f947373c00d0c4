package dev.oarlock.server.importing;

import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.store.Sql;
import java.sql.ResultSetMetaData;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;

/** An OAR 2 database on MariaDB, MySQL or PostgreSQL, read at one moment and never written. */
final class OarDatabase implements AutoCloseable {
    private static final int JOBS_AT_ONCE = 500;

    private final OarAddress address;
    private final Handle handle;

    OarDatabase(OarAddress address) {
        this.address = address;
        try {
            handle = Jdbi.open(address.url(), address.user(), address.password());
            handle.setReadOnly(true).setTransactionIsolationLevel(TransactionIsolationLevel.REPEATABLE_READ);
            handle.begin();
        } catch (JdbiException e) {
            throw failure(e, "check that it is up, and the address, user and password");
        }
    }

    private Refusal failure(JdbiException e, String fix) {
        String cause =
                String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
        return new Refusal(
                Refusal.Kind.WRONG_STATE,
                "cannot read " + address + ": " + cause.lines().findFirst().orElse("") + "; " + fix);
    }

    List<Row> rows(String sql, Object... values) {
        List<Row> rows = new ArrayList<>();
        List<String> names = new ArrayList<>();
        try {
            Sql.each(handle, sql, List.of(values), result -> {
                if (names.isEmpty()) {
                    ResultSetMetaData shape = result.getMetaData();
                    for (int column = 1; column <= shape.getColumnCount(); column++) {
                        names.add(shape.getColumnLabel(column).toLowerCase(Locale.ROOT));
                    }
                }
                Map<String, String> row = new HashMap<>();
                for (int column = 1; column <= names.size(); column++) {
                    row.put(names.get(column - 1), Absence.orEmpty(result.getString(column)));
                }
                rows.add(new Row(row));
            });
        } catch (JdbiException e) {
            throw failure(e, "it must be the database of OAR 2.5, and the account must be able to read it");
        }
        return rows;
    }

    long number(String sql) {
        return rows(sql).get(0).number("n");
    }

    /** The next few by id, and none after the last. */
    List<OarJob> jobsAfter(long id) {
        List<Row> jobs = rows("SELECT * FROM jobs WHERE job_id > ? ORDER BY job_id LIMIT " + JOBS_AT_ONCE, id);
        if (jobs.isEmpty()) {
            return List.of();
        }
        long last = jobs.get(jobs.size() - 1).number("job_id");
        Function<String, Map<Long, List<Row>>> byJob =
                sql -> rows(sql, id + 1, last).stream().collect(Collectors.groupingBy(row -> row.number("job_id")));
        Map<Long, List<Row>> levels = byJob.apply("""
                SELECT m.moldable_job_id AS job_id, m.moldable_id, m.moldable_walltime, g.res_group_id, g.res_group_property,
                    d.res_job_resource_type, d.res_job_value
                FROM moldable_job_descriptions m
                LEFT JOIN job_resource_groups g ON g.res_group_moldable_id = m.moldable_id
                LEFT JOIN job_resource_descriptions d ON d.res_job_group_id = g.res_group_id
                WHERE m.moldable_job_id BETWEEN ? AND ? ORDER BY m.moldable_id, g.res_group_id, d.res_job_order""");
        Map<Long, List<Row>> resources = byJob.apply("""
                SELECT j.job_id, a.resource_id FROM jobs j JOIN assigned_resources a ON a.moldable_job_id = j.assigned_moldable_job
                WHERE j.job_id BETWEEN ? AND ?""");
        String ofJobs = " WHERE job_id BETWEEN ? AND ? ORDER BY ";
        Map<Long, List<Row>> types = byJob.apply("SELECT job_id, type FROM job_types" + ofJobs + "job_type_id");
        Map<Long, List<Row>> parents =
                byJob.apply("SELECT job_id, job_id_required FROM job_dependencies" + ofJobs + "2");
        Map<Long, List<Row>> states =
                byJob.apply("SELECT job_id, job_state, date_start FROM job_state_logs" + ofJobs + "job_state_log_id");
        Map<Long, List<Row>> events =
                byJob.apply("SELECT job_id, type, date, description FROM event_logs" + ofJobs + "event_id");
        return jobs.stream()
                .map(job -> {
                    Function<Map<Long, List<Row>>, List<Row>> own =
                            all -> all.getOrDefault(job.number("job_id"), List.of());
                    return new OarJob(
                            job,
                            own.apply(levels),
                            own.apply(resources).stream()
                                    .map(row -> row.number("resource_id"))
                                    .sorted()
                                    .toList(),
                            own.apply(types).stream()
                                    .map(row -> row.text("type"))
                                    .toList(),
                            own.apply(parents).stream()
                                    .map(row -> row.number("job_id_required"))
                                    .toList(),
                            own.apply(states),
                            own.apply(events));
                })
                .toList();
    }

    @Override
    public void close() {
        try (handle) {
            handle.rollback();
        } catch (JdbiException e) {
            // Whatever broke the connection has been reported by the read that met it.
        }
    }
}
