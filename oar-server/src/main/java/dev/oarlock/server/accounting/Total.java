package dev.oarlock.server.accounting;

import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Sql;
import java.util.ArrayList;
import java.util.List;

/** What the ended jobs of one user, project, queue or day add up to. */
public record Total(
        String name,
        long jobs,
        double gpuHours,
        double measuredGpuHours,
        double busyGpuHours,
        double idleGpuHours,
        double coreHours,
        double busyCoreHours,
        double askedCoreHours,
        double gpuKwh,
        long waitSeconds) {

    /** What totals can be told apart by. */
    public enum By {
        USER("user_name"),
        PROJECT("project"),
        QUEUE("queue_name"),
        DAY("window_name");

        private final String column;

        By(String column) {
            this.column = column;
        }
    }

    private static final String QUERY = """
            SELECT <name>, SUM(jobs), SUM(gpu_milliseconds), SUM(gpu_measured_seconds), SUM(gpu_busy_seconds),
                SUM(gpu_idle_seconds), SUM(core_seconds), SUM(cpu_seconds), SUM(asked_core_seconds), SUM(gpu_joules),
                SUM(wait_seconds)
            FROM usage_total
            WHERE whole_month = FALSE AND window_stop >= ? AND window_start > ? AND window_start < ?
            GROUP BY <name> HAVING SUM(jobs) + SUM(core_seconds) > 0 ORDER BY <name>
            """;

    static List<Total> read(Database database, By by, long from, long to) {
        List<Total> totals = new ArrayList<>();
        database.jdbi()
                .useHandle(handle -> Sql.each(
                        handle,
                        QUERY.replace("<name>", by.column),
                        List.of(from, from - Accounting.LONGEST_DAY, to),
                        row -> totals.add(new Total(
                                row.getString(1),
                                row.getLong(2),
                                row.getDouble(3) / 3_600_000,
                                row.getDouble(4) / 3600,
                                row.getDouble(5) / 3600,
                                row.getDouble(6) / 3600,
                                row.getDouble(7) / 3600,
                                row.getDouble(8) / 3600,
                                row.getDouble(9) / 3600,
                                row.getDouble(10) / 3_600_000,
                                row.getLong(11)))));
        return totals;
    }
}
