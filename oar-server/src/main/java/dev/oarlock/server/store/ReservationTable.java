package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The pools that are kept for advance reservations. */
final class ReservationTable {
    private static final RecordTable<ReservedPool> TABLE =
            RecordTable.of("reservation", ReservedPool.class).nullForZero("parent_job_id", "gpu_memory_mb");

    record ReservedPool(
            long jobId, int place, int alternative, long parentJobId, int poolId, long amount, long gpuMemoryMb) {}

    private ReservationTable() {}

    static void write(SqlWriter out, Collection<JobRecord> jobs, Jobs stored) {
        List<Long> moved = new ArrayList<>();
        List<ReservedPool> rows = new ArrayList<>();
        for (JobRecord job : jobs) {
            JobRecord.ReservedPlace booking = job.booking();
            if (booking == null
                    || stored.get(job.id())
                            .filter(old -> booking.equals(old.booking()))
                            .isPresent()) {
                continue;
            }
            moved.add(job.id());
            Allocation allocation = booking.allocation();
            for (int at = 0; at < allocation.parts().size(); at++) {
                Allocation.Part part = allocation.parts().get(at);
                rows.add(new ReservedPool(
                        job.id(),
                        at,
                        booking.alternative(),
                        allocation.parent(),
                        part.pool(),
                        part.amount(),
                        part.gpuMemoryMb()));
            }
        }
        TABLE.delete(out, "job_id", moved);
        TABLE.insert(out, rows);
    }

    /** Null for a reservation that had ended when it was imported. */
    static JobRecord.@Nullable ReservedPlace read(Handle handle, long job) {
        List<ReservedPool> rows = TABLE.where(handle, "job_id = ? ORDER BY place", job);
        List<Allocation.Part> parts = rows.stream()
                .map(row -> new Allocation.Part(row.poolId(), row.amount(), row.gpuMemoryMb()))
                .toList();
        return rows.isEmpty()
                ? null
                : new JobRecord.ReservedPlace(
                        rows.get(0).alternative(),
                        new Allocation(parts, rows.get(0).parentJobId()));
    }
}
