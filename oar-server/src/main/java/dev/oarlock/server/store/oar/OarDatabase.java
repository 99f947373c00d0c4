package dev.oarlock.server.store.oar;

import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;

/** An OAR 2 database on MariaDB, MySQL or PostgreSQL, read at one moment and never written. */
public final class OarDatabase implements AutoCloseable {
    private static final int JOBS_AT_ONCE = 500;

    private final String address;
    private final Handle handle;

    /** The address is for messages, and has no password. */
    public OarDatabase(String address, String url, String user, String password) {
        this.address = address;
        try {
            handle = Jdbi.open(url, user, password);
            handle.setReadOnly(true).setTransactionIsolationLevel(TransactionIsolationLevel.REPEATABLE_READ);
            handle.begin();
        } catch (JdbiException e) {
            throw failure(e, "check that it is up, and the address, user and password");
        }
    }

    private Refusal failure(JdbiException e, String fix) {
        String cause =
                String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
        return Refusal.wrongState(
                "cannot read " + address + ": " + cause.lines().findFirst().orElse("") + "; " + fix);
    }

    private List<OarRow> rows(String sql, Object... values) {
        try {
            return handle.select(sql, values)
                    .mapToMap(String.class)
                    .map(OarRow::new)
                    .list();
        } catch (JdbiException e) {
            throw failure(e, "it must be the database of OAR 2.5, and the account must be able to read it");
        }
    }

    public List<OarRow> resources() {
        return rows("SELECT * FROM resources ORDER BY resource_id");
    }

    public List<OarRow> queues() {
        return rows("SELECT * FROM queues ORDER BY queue_name");
    }

    public List<OarRow> admissionRules() {
        return rows("SELECT * FROM admission_rules ORDER BY id");
    }

    /** The changes of state of each host's first resource, by that resource. */
    public Map<Long, List<OarRow>> stateLogs() {
        String sql = """
                SELECT l.resource_id, l.value, l.date_start FROM resource_logs l
                JOIN (SELECT MIN(resource_id) AS id FROM resources WHERE type = 'default' GROUP BY network_address) f ON f.id = l.resource_id
                WHERE l.attribute = 'state' ORDER BY l.resource_log_id""";
        return rows(sql).stream().collect(Collectors.groupingBy(row -> row.number("resource_id")));
    }

    public Map<Long, Integer> arraySizes() {
        String sql =
                "SELECT array_id, COUNT(*) AS n FROM jobs WHERE array_id > 0 GROUP BY array_id HAVING COUNT(*) > 1";
        return rows(sql).stream()
                .collect(Collectors.toMap(row -> row.number("array_id"), row -> (int) row.number("n")));
    }

    public long lastJob() {
        return rows("SELECT MAX(job_id) AS n FROM jobs").get(0).number("n");
    }

    public long accountedCoreSeconds() {
        return rows("SELECT SUM(consumption) AS n FROM accounting WHERE consumption_type = 'USED'")
                .get(0)
                .number("n");
    }

    /** The next few by id, and none after the last. */
    public List<OarJob> jobsAfter(long id) {
        List<OarRow> jobs = rows("SELECT * FROM jobs WHERE job_id > ? ORDER BY job_id LIMIT " + JOBS_AT_ONCE, id);
        if (jobs.isEmpty()) {
            return List.of();
        }
        long last = jobs.get(jobs.size() - 1).number("job_id");
        Function<String, Map<Long, List<OarRow>>> byJob =
                sql -> rows(sql, id + 1, last).stream().collect(Collectors.groupingBy(row -> row.number("job_id")));
        Map<Long, List<OarRow>> levels = byJob.apply("""
                SELECT m.moldable_job_id AS job_id, m.moldable_id, m.moldable_walltime, g.res_group_id, g.res_group_property,
                    d.res_job_resource_type, d.res_job_value
                FROM moldable_job_descriptions m
                LEFT JOIN job_resource_groups g ON g.res_group_moldable_id = m.moldable_id
                LEFT JOIN job_resource_descriptions d ON d.res_job_group_id = g.res_group_id
                WHERE m.moldable_job_id BETWEEN ? AND ? ORDER BY m.moldable_id, g.res_group_id, d.res_job_order""");
        Map<Long, List<OarRow>> resources = byJob.apply("""
                SELECT j.job_id, a.resource_id FROM jobs j JOIN assigned_resources a ON a.moldable_job_id = j.assigned_moldable_job
                WHERE j.job_id BETWEEN ? AND ?""");
        String ofJobs = " WHERE job_id BETWEEN ? AND ? ORDER BY ";
        Map<Long, List<OarRow>> types = byJob.apply("SELECT job_id, type FROM job_types" + ofJobs + "job_type_id");
        Map<Long, List<OarRow>> parents =
                byJob.apply("SELECT job_id, job_id_required FROM job_dependencies" + ofJobs + "2");
        Map<Long, List<OarRow>> states =
                byJob.apply("SELECT job_id, job_state, date_start FROM job_state_logs" + ofJobs + "job_state_log_id");
        Map<Long, List<OarRow>> events =
                byJob.apply("SELECT job_id, type, date, description FROM event_logs" + ofJobs + "event_id");
        return jobs.stream()
                .map(job -> {
                    Function<Map<Long, List<OarRow>>, List<OarRow>> own =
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
