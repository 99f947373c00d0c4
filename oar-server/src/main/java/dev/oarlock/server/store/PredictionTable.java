package dev.oarlock.server.store;

import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.text.Absence;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The last forecast, for those who read SQL. */
public final class PredictionTable {
    private static final String INSERT =
            Sql.insert("prediction", "job_id, start_time, alternative, reason, description");

    private final Database database;
    private @Nullable Map<Long, List<?>> stored;

    public PredictionTable(Database database) {
        this.database = database;
    }

    /** Writes what differs from the last call. */
    public void replace(Collection<Prediction> predictions) {
        Map<Long, List<?>> wanted = new HashMap<>();
        for (Prediction one : predictions) {
            wanted.put(
                    one.job(),
                    Sql.row(
                            one.job(),
                            Absence.unlessZero(one.start().orElse(0)),
                            one.alternative(),
                            one.reason().kind().name(),
                            one.reason().text()));
        }
        Map<Long, List<?>> before = stored;
        if (wanted.equals(before)) {
            return;
        }
        // If this fails there is no telling what the table holds, so the next call starts over.
        stored = null;
        database.jdbi().useTransaction(handle -> {
            if (before == null) {
                handle.execute("DELETE FROM prediction");
            } else {
                Sql.batch(
                        handle,
                        "DELETE FROM prediction WHERE job_id = ?",
                        differing(before, wanted),
                        row -> row.subList(0, 1));
            }
            Sql.batch(handle, INSERT, differing(wanted, before == null ? Map.of() : before));
        });
        stored = wanted;
    }

    private static List<List<?>> differing(Map<Long, List<?>> rows, Map<Long, List<?>> others) {
        return rows.entrySet().stream()
                .filter(row -> !row.getValue().equals(others.get(row.getKey())))
                .<List<?>>map(Map.Entry::getValue)
                .toList();
    }
}
