package dev.oarlock.server.store;

import org.jdbi.v3.core.transaction.TransactionIsolationLevel;
import dev.oarlock.server.state.AuditEntry;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.Job;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.SiteEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/** Reads what was committed, finished jobs included. Lists of jobs are by id. */
public final class History {
    private final Reading reading;

    /** Lends a connection for one read. */
    interface Reading {
        <T> T with(Function<Handle, T> read);
    }

    /** Each read takes a connection of its own, so any thread may call. */
    public History(Database database) {
        this(new Reading() {
            @Override
            public <T> T with(Function<Handle, T> read) {
                // A job is several rows, which must be from one moment.
                return database.jdbi().inTransaction(
                        database.isEmbedded() ? TransactionIsolationLevel.SERIALIZABLE : TransactionIsolationLevel.REPEATABLE_READ,
                        read::apply);
            }
        });
    }

    History(Reading reading) {
        this.reading = reading;
    }

    public Optional<Job> job(long id) {
        return jobs(Set.of(id)).stream().findFirst();
    }

    /** Unknown ids are left out. */
    public List<Job> jobs(Collection<Long> ids) {
        return ids.isEmpty() ? List.of() : reading.with(handle -> JobTable.read(handle, Set.copyOf(ids)));
    }

    /** With the copies that took the place of its jobs. */
    public List<Job> array(long id) {
        return where("array_id = ?", List.of(id));
    }

    /** The ended jobs that ran at some time within a span. */
    public List<Job> ranBetween(long from, long to) {
        return where(
                "stopped_at >= ? AND EXISTS (SELECT 1 FROM run WHERE run.id = job.run_id AND run.allocated_at <= ?)",
                List.of(Math.max(1, from), to));
    }

    /** The first job of the submission that had this key. */
    public Optional<Job> submittedWith(String user, String key) {
        List<Long> first = new ArrayList<>();
        reading.with(handle -> {
            Sql.each(handle,
                    "SELECT s.first_job_id FROM spec_private p JOIN spec s ON s.id = p.spec_id"
                            + " WHERE p.submission_key = ? AND s.user_name = ?",
                    List.of(key, user),
                    row -> first.add(row.getLong(1)));
            return first;
        });
        return jobs(first).stream().findFirst();
    }

    /** Whether this server's database ever started the run. */
    public boolean knows(UUID run) {
        return reading.with(handle -> handle.select("SELECT id FROM run WHERE job_id = ? AND uuid = ?", Run.jobOf(run), run.toString())
                .mapTo(Long.class)
                .findFirst()
                .isPresent());
    }

    /** Each job's, oldest first. */
    public Map<Long, List<Event>> events(Collection<Long> jobs) {
        return reading.with(handle -> LogTables.events(handle, jobs));
    }

    public List<SiteEvent> siteEvents(long since) {
        return reading.with(handle -> LogTables.siteEvents(handle, since));
    }

    public List<AuditEntry> audit(long since) {
        return reading.with(handle -> LogTables.audit(handle, since));
    }

    private List<Job> where(String condition, List<?> values) {
        return reading.with(handle -> JobTable.read(handle, condition, values, Jobs.NONE));
    }
}
