package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The pools that are kept for advance reservations. */
final class ReservationTable {
    private static final String INSERT =
            Sql.insert("reservation", "job_id, place, alternative, parent_job_id, pool_id, amount, gpu_memory_mb");

    private ReservationTable() {}

    static void write(Handle handle, Collection<JobRecord> jobs, Jobs stored) {
        List<List<?>> moved = new ArrayList<>();
        List<List<?>> parts = new ArrayList<>();
        for (JobRecord job : jobs) {
            JobRecord.Booking booking = job.booking();
            if (booking == null
                    || stored.get(job.id())
                            .filter(old -> booking.equals(old.booking()))
                            .isPresent()) {
                continue;
            }
            moved.add(List.of(job.id()));
            Allocation allocation = booking.allocation();
            for (int at = 0; at < allocation.parts().size(); at++) {
                Allocation.Part part = allocation.parts().get(at);
                parts.add(Sql.row(
                        job.id(),
                        at,
                        booking.alternative(),
                        Absence.unlessZero(allocation.parent()),
                        part.pool(),
                        part.amount(),
                        Absence.unlessZero(part.gpuMemoryMb())));
            }
        }
        Sql.batch(handle, "DELETE FROM reservation WHERE job_id = ?", moved);
        Sql.batch(handle, INSERT, parts);
    }

    static JobRecord.Booking read(Handle handle, long job) {
        record Line(int alternative, long parent, Allocation.Part part) {}
        List<Line> lines = handle.select("SELECT * FROM reservation WHERE job_id = ? ORDER BY place", job)
                .map((row, context) -> new Line(
                        row.getInt("alternative"),
                        row.getLong("parent_job_id"),
                        new Allocation.Part(
                                row.getInt("pool_id"), row.getLong("amount"), row.getLong("gpu_memory_mb"))))
                .list();
        Line first = lines.get(0);
        return new JobRecord.Booking(
                first.alternative(),
                new Allocation(lines.stream().map(Line::part).toList(), first.parent()));
    }
}
