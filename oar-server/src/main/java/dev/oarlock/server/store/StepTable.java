package dev.oarlock.server.store;

import dev.oarlock.server.results.JobStep;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The steps of jobs. No decision rests on them, so the controller does not write them. */
public record StepTable(Database database) {
    private static final RecordTable<JobStep> TABLE = RecordTable.of("job_step", JobStep.class);

    /** Those that have not reported their end, and the last in any case. */
    public List<JobStep> latest(long job, int leg) {
        return database.jdbi()
                .withHandle(handle -> TABLE.where(
                        handle,
                        "job_id = ? AND leg = ? AND (stopped_at IS NULL OR step = (SELECT MAX(step) FROM job_step WHERE job_id = ? AND leg = ?)) ORDER BY step",
                        job,
                        leg,
                        job,
                        leg));
    }

    /** By job, in order. */
    public Map<Long, List<JobStep>> of(Set<Long> jobs) {
        return database.jdbi().withHandle(handle -> TABLE.byId(handle, "job_id", jobs, "job_id, leg, step"));
    }

    public void add(JobStep step) {
        database.write(handle -> TABLE.insert(new SqlWriter(handle), List.of(step)));
    }

    public void end(long job, int leg, int step, long time, int status) {
        database.write(handle -> new SqlWriter(handle)
                .execute(
                        "UPDATE job_step SET stopped_at = ?, exit_status = ? WHERE job_id = ? AND leg = ? AND step = ? AND stopped_at IS NULL",
                        time,
                        status,
                        job,
                        leg,
                        step));
    }
}
