package dev.oarlock.server.accounting;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.server.store.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/**
 * A row of {@code job_runs}, for a job that has ended.
 *
 * @param wantedFrom the submission, or the start of a reservation
 * @param nested it ran within another job's allocation
 */
record EndedRun(
        long job,
        String uuid,
        Payer payer,
        long wantedFrom,
        long start,
        long stop,
        long walltime,
        Amounts held,
        boolean nested) {
    /** Whom it is counted for. */
    record Payer(String user, String project, String queue) {}

    /** Each job's runs, oldest first. */
    static List<EndedRun> ofJobs(Handle handle, Set<Long> jobs) {
        List<EndedRun> runs = new ArrayList<>();
        Sql.eachAmong(handle, "SELECT * FROM job_runs WHERE job_id BETWEEN ? AND ?", jobs, row -> {
            if (jobs.contains(row.getLong("job_id"))) {
                long start = row.getLong("start_time");
                runs.add(new EndedRun(
                        row.getLong("job_id"),
                        row.getString("run_uuid"),
                        new Payer(row.getString("user_name"), row.getString("project"), row.getString("queue_name")),
                        row.getLong("wanted_from"),
                        start,
                        // A node's clock may be ahead of the server's.
                        Math.max(start, row.getLong("stop_time")),
                        row.getLong("walltime"),
                        new Amounts(row.getLong("cores"), row.getLong("gpu_thousandths"), row.getLong("memory_mb")),
                        row.getLong("parent_job_id") != 0));
            }
        });
        runs.sort(Comparator.comparingLong(EndedRun::job).thenComparingLong(EndedRun::start));
        return runs;
    }
}
