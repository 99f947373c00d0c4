package dev.oarlock.server.store;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobPayload;
import dev.oarlock.server.results.ArrayCounts;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.AuditEntry;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.ParameterLines;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.SiteEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;
import org.jspecify.annotations.Nullable;

/** Reads what was committed, finished jobs included. Lists of jobs are by id. */
public final class JobHistory {
    static final String FAILED =
            "stopped_at > 0 AND replaced_by IS NULL AND end_cause <> 'COMPLETED' AND (end_cause <> 'EXITED' OR wait_status <> 0)";

    private final Database database;
    private final @Nullable Handle own;

    /** Each read takes a connection of its own, so any thread may call. */
    public JobHistory(Database database) {
        this(database, null);
    }

    JobHistory(Database database, @Nullable Handle own) {
        this.database = database;
        this.own = own;
    }

    private <T> T query(Function<Handle, T> read) {
        return own != null ? read.apply(own) : database.jdbi().withHandle(read::apply);
    }

    /** For jobs, each of which is several rows that must be from one moment. */
    private <T> T atOneMoment(Function<Handle, T> read) {
        // H2's repeatable read fixes each table only when it is first read.
        TransactionIsolationLevel level = database.isEmbedded()
                ? TransactionIsolationLevel.SERIALIZABLE
                : TransactionIsolationLevel.REPEATABLE_READ;
        return own != null ? read.apply(own) : database.jdbi().inTransaction(level, read::apply);
    }

    public Optional<JobRecord> job(long id) {
        return jobs(Set.of(id)).stream().findFirst();
    }

    /** Unknown ids are left out. */
    public List<JobRecord> jobs(Collection<Long> ids) {
        return ids.isEmpty() ? List.of() : atOneMoment(handle -> JobTable.read(handle, Set.copyOf(ids)));
    }

    /** The ids of the jobs that satisfy a condition from {@link JobSearch#condition}. */
    public List<Long> matching(Filter condition, Caller reader, boolean finishedToo) {
        return query(handle -> JobSearch.ids(handle, condition, reader, finishedToo));
    }

    /** With the copies that took the place of its jobs. */
    public List<JobRecord> array(long id) {
        return where("array_id = ?", List.of(id));
    }

    /** The tries of one job of an array. */
    public List<JobRecord> member(long array, int index) {
        return where("array_id = ? AND array_index = ?", List.of(array, index));
    }

    /** The ids of the jobs that were submitted by one time, and ended from another on. An empty user or name stands for any. */
    public List<Long> endedWithin(long from, long to, String user, String name) {
        return query(handle -> handle.select(
                        "SELECT j.id FROM job j JOIN spec s ON s.id = j.spec_id WHERE j.stopped_at >= ? AND j.submitted_at <= ? AND (? = '' OR s.user_name = ?) AND (? = '' OR s.name = ?)",
                        Math.max(1, from),
                        to,
                        user,
                        user,
                        name,
                        name)
                .mapTo(Long.class)
                .list());
    }

    public List<JobRecord> search(JobPage search) {
        List<Object> values = new ArrayList<>();
        return where(search.condition(values), values);
    }

    /** The ended jobs that ran at some time within a span. */
    public List<JobRecord> ranBetween(long from, long to) {
        return where(
                "stopped_at >= ? AND EXISTS (SELECT 1 FROM run WHERE run.id = job.run_id AND run.allocated_at <= ?)",
                List.of(Math.max(1, from), to));
    }

    /** So many of the ended jobs that were submitted in {@code [since, until)}, from the one after an id on. */
    public List<JobRecord> ended(long since, long until, long after, int limit) {
        return where(
                "id > ? AND stopped_at > 0 AND submitted_at >= ? AND submitted_at < ? ORDER BY id LIMIT ?",
                List.of(after, since, until, limit));
    }

    /** The last so many jobs to end, less those that never ran. */
    public List<JobRecord> lastRuns(int limit) {
        return where("stopped_at > 0 ORDER BY stopped_at DESC LIMIT ?", List.of(limit)).stream()
                .filter(job -> job.run() != null)
                .toList();
    }

    /** The first job of the submission that had this key. */
    public Optional<JobRecord> submittedWith(String user, String key) {
        List<Long> first = query(handle -> SpecTable.firstJobsWithKey(handle, user, key));
        return jobs(first).stream().findFirst();
    }

    /** The first job of an array whose latest try has ended without success. */
    public Optional<JobRecord> firstFailure(long array) {
        return where("array_id = ? AND " + FAILED + " ORDER BY id LIMIT 1", List.of(array)).stream()
                .findFirst();
    }

    /** The same, among those that nobody deleted and no parent kept from starting. */
    public Optional<JobRecord> firstOwnFailure(long array) {
        return where(
                        "array_id = ? AND " + FAILED
                                + " AND end_cause NOT IN ('DELETED', 'DEPENDENCY') ORDER BY id LIMIT 1",
                        List.of(array))
                .stream()
                .findFirst();
    }

    /** All the jobs of an array whose latest try has ended without success. */
    public List<JobRecord> failedOf(long array) {
        return where("array_id = ? AND " + FAILED, List.of(array));
    }

    /** The jobs that failed because of a parent, and have a parent in one of these arrays. */
    public List<Long> failedBecauseOf(Set<Long> arrays) {
        return query(handle -> {
            Set<Long> children = new TreeSet<>();
            for (long array : arrays) {
                for (long spec : handle.select(
                                "SELECT DISTINCT d.spec_id FROM job p JOIN spec_dependency d ON d.parent_id = p.id WHERE p.array_id = ? AND d.milestone = 'SUCCESS'",
                                array)
                        .mapTo(Long.class)
                        .list()) {
                    children.addAll(handle.select(
                                    "SELECT id FROM job WHERE array_id = (SELECT first_job_id FROM spec WHERE id = ?) AND spec_id = ? AND end_cause = 'DEPENDENCY' AND replaced_by IS NULL",
                                    spec,
                                    spec)
                            .mapTo(Long.class)
                            .list());
                }
            }
            return List.copyOf(children);
        });
    }

    /** The last so many jobs to end, from a time on. An empty user stands for any. */
    public List<JobRecord> endedSince(long time, String user, boolean failedOnly, int limit) {
        return where(
                "stopped_at >= ? AND (? = '' OR (SELECT s.user_name FROM spec s WHERE s.id = job.spec_id) = ?)"
                        + (failedOnly ? " AND " + FAILED : "") + " ORDER BY stopped_at DESC LIMIT ?",
                List.of(Math.max(1, time), user, user, limit));
    }

    /** How the latest tries of an array's jobs stand. */
    public ArrayCounts countsOf(long array) {
        return query(handle -> handle.select("""
   SELECT COUNT(CASE WHEN stopped_at > 0 THEN 1 END) AS ended, COUNT(CASE WHEN %s THEN 1 END) AS failed,
       COUNT(CASE WHEN end_cause = 'DELETED' AND stopped_at > 0 THEN 1 END) AS deleted,
       COUNT(CASE WHEN stopped_at = 0 AND run_id IS NOT NULL THEN 1 END) AS running,
       COUNT(CASE WHEN state = 'Waiting' THEN 1 END) AS waiting, COUNT(CASE WHEN state = 'Hold' THEN 1 END) AS held
   FROM job WHERE array_id = ? AND replaced_by IS NULL
   """.formatted(FAILED), array)
                .mapTo(ArrayCounts.class)
                .one());
    }

    /** Whether this server's database ever started the run. */
    public boolean knows(UUID run) {
        return query(handle -> handle.select(
                        "SELECT id FROM run WHERE job_id = ? AND uuid = ?", Run.jobOf(run), run.toString())
                .mapTo(Long.class)
                .findFirst()
                .isPresent());
    }

    /** Each job's, oldest first. */
    public Map<Long, List<Event>> events(Collection<Long> jobs) {
        Map<Long, List<Event>> events =
                query(handle -> LogTables.EVENTS.byId(handle, "job_id", Set.copyOf(jobs), "id"));
        jobs.forEach(job -> events.putIfAbsent(job, List.of()));
        return events;
    }

    public List<SiteEvent> siteEvents(long since) {
        return query(handle -> LogTables.SITE_EVENTS.where(handle, "logged_at >= ? ORDER BY id", since));
    }

    public List<AuditEntry> audit(long since) {
        return query(handle -> LogTables.AUDIT.where(handle, "logged_at >= ? ORDER BY id", since));
    }

    private List<JobRecord> where(String condition, List<?> values) {
        return atOneMoment(handle -> JobTable.read(handle, condition, values, Jobs.NONE));
    }

    public JobPayload payload(JobSpec spec) {
        return database.readUrgently(handle -> SpecTable.payload(handle, spec.payloadId()));
    }

    /** Refuses a spec whose exported values have been erased. */
    public void requireVariables(JobSpec spec) {
        query(handle -> {
            SpecTable.requireVariables(handle, spec.payloadId());
            return true;
        });
    }

    public String commandLine(JobSpec spec) {
        return query(handle -> SpecTable.commandLine(handle, spec.payloadId()));
    }

    public JobSpec spec(long id) {
        return Objects.requireNonNull(
                query(handle -> SpecTable.read(handle, Set.of(id))).get(id));
    }

    /** Of the next instalment. Empty if the array has no parameters. */
    public Optional<ParameterLines> parameters(ArrayTask task) {
        return query(handle -> ArrayTaskTables.parameters(handle, task));
    }
}
