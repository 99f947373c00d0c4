package dev.oarlock.server.store;

import dev.oarlock.core.plan.forecast.Prediction;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The last forecast, for those who read SQL. */
public final class PredictionTable {
    private static final RecordTable<PredictionRow> TABLE =
            RecordTable.of("prediction", PredictionRow.class).nullForZero("start_time");

    private final Database database;
    private @Nullable Set<PredictionRow> stored;

    record PredictionRow(long jobId, long startTime, int alternative, String reason, String description) {}

    public PredictionTable(Database database) {
        this.database = database;
    }

    /** Writes what differs from the last call. */
    public void replace(Collection<Prediction> predictions) {
        Set<PredictionRow> wanted = predictions.stream()
                .map(one -> new PredictionRow(
                        one.job(),
                        one.start().orElse(0),
                        one.alternative(),
                        one.reason().kind().name(),
                        one.reason().text()))
                .collect(Collectors.toSet());
        Set<PredictionRow> before = stored;
        if (wanted.equals(before)) {
            return;
        }
        // If this fails there is no telling what the table holds, so the next call starts over.
        stored = null;
        database.write(handle -> {
            if (before == null) {
                TABLE.replaceAll(handle, wanted);
            } else {
                TABLE.delete(
                        handle,
                        "job_id",
                        before.stream()
                                .filter(row -> !wanted.contains(row))
                                .map(PredictionRow::jobId)
                                .toList());
                TABLE.insert(
                        handle,
                        wanted.stream().filter(row -> !before.contains(row)).toList());
            }
        });
        stored = wanted;
    }
}
