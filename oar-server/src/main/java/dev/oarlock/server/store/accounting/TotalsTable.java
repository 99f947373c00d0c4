package dev.oarlock.server.store.accounting;

import dev.oarlock.server.results.AccountTotals;
import dev.oarlock.server.results.UsageTotal;
import dev.oarlock.server.store.Database;
import java.time.YearMonth;
import java.util.List;

/** Reads and clears the totals of each day and month, which {@link RollUp} adds to. */
public record TotalsTable(Database database) {

    // Without the casts, one database would divide whole numbers.
    private static final String BY_ACCOUNT = """
            SELECT user_name AS `user`, project, MIN(window_start) AS first_second, MAX(window_stop) AS last_second,
                SUM(asked_core_seconds) AS asked_core_seconds, SUM(core_seconds) AS core_seconds,
                CAST(SUM(asked_gpu_milliseconds) AS DOUBLE) / 3600000 AS asked_gpu_hours,
                CAST(SUM(gpu_milliseconds) AS DOUBLE) / 3600000 AS gpu_hours
            FROM usage_total
            WHERE whole_month = FALSE AND window_start >= ? AND window_start < ?
            GROUP BY user_name, project ORDER BY user_name, project
            """;
    private static final String BY_NAME = """
            SELECT %1$s AS name, SUM(t.jobs) AS jobs,
                CAST(SUM(gpu_milliseconds) AS DOUBLE) / 3600000 AS gpu_hours,
                CAST(SUM(gpu_measured_seconds) AS DOUBLE) / 3600 AS measured_gpu_hours,
                CAST(SUM(gpu_busy_seconds) AS DOUBLE) / 3600 AS busy_gpu_hours,
                CAST(SUM(gpu_idle_seconds) AS DOUBLE) / 3600 AS idle_gpu_hours,
                CAST(SUM(core_seconds) AS DOUBLE) / 3600 AS core_hours,
                CAST(SUM(cpu_seconds) AS DOUBLE) / 3600 AS busy_core_hours,
                CAST(SUM(asked_core_seconds) AS DOUBLE) / 3600 AS asked_core_hours,
                CAST(SUM(gpu_joules) AS DOUBLE) / 3600000 AS gpu_kwh,
                SUM(wait_seconds) AS wait_seconds
            FROM usage_total t
            WHERE %2$s
            GROUP BY %1$s HAVING SUM(t.jobs) + SUM(core_seconds) > 0 ORDER BY %1$s
            """;

    public List<AccountTotals> byAccount(long from, long to) {
        return database.read(handle ->
                handle.select(BY_ACCOUNT, from, to).mapTo(AccountTotals.class).list());
    }

    public List<UsageTotal> by(UsageTotal.By by, long from, long to) {
        return by(by, "whole_month = FALSE AND window_start >= ? AND window_start < ?", from, to);
    }

    public List<UsageTotal> by(UsageTotal.By by, YearMonth month) {
        return by(by, "whole_month = TRUE AND window_name = ?", month.toString());
    }

    private List<UsageTotal> by(UsageTotal.By by, String condition, Object... values) {
        String column = switch (by) {
            case USER -> "user_name";
            case PROJECT -> "project";
            case QUEUE -> "queue_name";
            case DAY -> "window_name";
        };
        return database.read(handle -> handle.select(BY_NAME.formatted(column, condition), values)
                .mapTo(UsageTotal.class)
                .list());
    }

    public long purgedBefore() {
        return database.read(handle -> handle.select("SELECT purged_before FROM accounting_mark")
                .mapTo(Long.class)
                .one());
    }

    /** The next roll-up then starts from the first job. */
    public void clear() {
        database.write(handle -> {
            handle.execute("UPDATE accounting_mark SET held_through = 0, measured_through = 0, models_through = 0");
            handle.execute("DELETE FROM gpu_model_total");
            handle.execute("DELETE FROM usage_total");
        });
    }

    /** Returns how many rows went. */
    public int deleteDaysEndedBy(long time) {
        return database.writeDurably(handle ->
                handle.execute("DELETE FROM usage_total WHERE whole_month = FALSE AND window_stop <= ?", time));
    }
}
