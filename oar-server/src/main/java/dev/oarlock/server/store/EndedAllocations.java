package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.job.JobState;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the little that a Gantt chart needs of ended jobs, which for thousands of them is far less than their records. */
public final class EndedAllocations {
    private static final String LATEST = """
            SELECT j.id AS job, j.state, j.wait_status, s.user_name, s.name,
                COALESCE(r.started_at, r.allocated_at) AS started_at, j.stopped_at, a.pool_id, a.amount
            FROM (SELECT id, spec_id, run_id, state, wait_status, stopped_at FROM job
                WHERE stopped_at >= ? AND submitted_at <= ? AND run_id IS NOT NULL
                ORDER BY stopped_at DESC LIMIT ?) j
            LEFT JOIN run r ON r.id = j.run_id
            LEFT JOIN spec s ON s.id = j.spec_id
            LEFT JOIN allocation a ON a.run_id = j.run_id
            """;

    /** What one job held of one pool. A job that held nothing has one row, with no pool. */
    public record Held(
            long job,
            JobState state,
            @Nullable Integer waitStatus,
            String userName,
            @Nullable String name,
            long startedAt,
            long stoppedAt,
            @Nullable Integer poolId,
            @Nullable Long amount) {
        public boolean succeeded() {
            return state == JobState.TERMINATED && (waitStatus == null || waitStatus == 0);
        }

        public Stream<Allocation.Part> part() {
            return poolId == null || amount == null ? Stream.empty() : Stream.of(new Allocation.Part(poolId, amount));
        }
    }

    private EndedAllocations() {}

    /** The rows of each of the last so many jobs to end, among those that existed within a span. */
    public static Collection<List<Held>> latest(Database database, long from, long to, int limit) {
        return database.jdbi()
                .withHandle(handle -> handle.select(LATEST, Math.max(1, from), to, limit)
                        .mapTo(Held.class)
                        .collect(Collectors.groupingBy(Held::job))
                        .values());
    }
}
