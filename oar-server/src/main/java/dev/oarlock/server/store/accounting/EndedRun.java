package dev.oarlock.server.store.accounting;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.server.store.RecordTable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * A row of the view {@code job_runs}, for a job that has ended.
 *
 * @param wantedFrom the submission, or the start of a reservation
 */
record EndedRun(
        long jobId,
        UUID runUuid,
        @Nested Payer payer,
        long wantedFrom,
        @ColumnName("start_time") long start,
        @ColumnName("stop_time") long stop,
        long walltime,
        @Nested Amounts held,
        @Nullable Long parentJobId) {
    private static final RecordTable<EndedRun> VIEW = RecordTable.of("job_runs", EndedRun.class);

    /** Whom it is counted for. */
    record Payer(String userName, String project, String queueName) {}

    EndedRun {
        // A node's clock may be ahead of the server's.
        stop = Math.max(start, stop);
    }

    /** Each job's runs, oldest first. */
    static Collection<List<EndedRun>> ofJobs(Handle handle, Set<Long> jobs) {
        return new TreeMap<>(VIEW.byId(handle, "job_id", jobs, "start_time")).values();
    }

    /** Whether it ran within another job's allocation. */
    boolean nested() {
        return parentJobId != null;
    }

    EndedRun chargedTo(String project) {
        return new EndedRun(
                jobId,
                runUuid,
                new Payer(payer.userName, project, payer.queueName),
                wantedFrom,
                start,
                stop,
                walltime,
                held,
                parentJobId);
    }
}
