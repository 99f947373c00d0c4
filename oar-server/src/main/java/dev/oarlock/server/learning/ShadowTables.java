package dev.oarlock.server.learning;

import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The candidates in shadow, and what their comparisons found. */
record ShadowTables(Database database) {
    private static final String RESULT = "queue_name, candidate, days, compared_at, policy, jobs, mean_wait, max_wait,"
            + " slowdown, others_mean_wait, candidate_mean_wait, candidate_max_wait, candidate_slowdown,"
            + " candidate_others_mean_wait";

    List<Shadows.Shadow> shadows() {
        List<Shadows.Shadow> all = new ArrayList<>();
        database.jdbi()
                .useHandle(handle -> Sql.each(
                        handle,
                        "SELECT queue_name, candidate, days FROM shadow ORDER BY queue_name, candidate",
                        List.of(),
                        row -> all.add(shadow(row))));
        return all;
    }

    private static Shadows.Shadow shadow(ResultSet row) throws SQLException {
        return new Shadows.Shadow(row.getString(1), row.getString(2), row.getInt(3));
    }

    void put(Shadows.Shadow shadow) {
        change(
                "INSERT INTO shadow VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE days = VALUES(days)",
                shadow.queue(),
                shadow.candidate(),
                shadow.days());
    }

    boolean remove(String queue, String candidate) {
        return change("DELETE FROM shadow WHERE queue_name = ? AND candidate = ?", queue, candidate);
    }

    void add(Comparison result) {
        Shadows.Shadow shadow = result.shadow();
        Comparison.Waits own = result.own();
        Comparison.Waits tried = result.tried();
        change(
                Sql.insert("shadow_result", RESULT).replaceFirst("INSERT", "REPLACE"),
                shadow.queue(),
                shadow.candidate(),
                shadow.days(),
                result.time(),
                result.policy(),
                result.jobs(),
                own.mean(),
                own.longest(),
                own.slowdown(),
                own.ofOthers(),
                tried.mean(),
                tried.longest(),
                tried.slowdown(),
                tried.ofOthers());
    }

    /** Oldest first. */
    List<Comparison> since(long time) {
        List<Comparison> results = new ArrayList<>();
        database.jdbi()
                .useHandle(handle -> Sql.each(
                        handle,
                        "SELECT " + RESULT + " FROM shadow_result WHERE compared_at >= ?"
                                + " ORDER BY queue_name, candidate, compared_at",
                        List.of(time),
                        row -> results.add(new Comparison(
                                shadow(row),
                                row.getLong(4),
                                row.getString(5),
                                row.getInt(6),
                                waits(row, 7),
                                waits(row, 11)))));
        return results;
    }

    private static Comparison.Waits waits(ResultSet row, int first) throws SQLException {
        return new Comparison.Waits(
                row.getDouble(first), row.getLong(first + 1), row.getDouble(first + 2), row.getDouble(first + 3));
    }

    private boolean change(String sql, Object... values) {
        return database.jdbi().withHandle(handle -> {
            boolean changed = handle.execute(sql, values) > 0;
            database.sync(handle);
            return changed;
        });
    }
}
