package dev.oarlock.server.store;

import dev.oarlock.core.plan.forecast.Prediction;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The last forecast, for those who read SQL. */
public final class PredictionTable {
    private static final RecordTable<PredictionRow> TABLE =
            RecordTable.of("prediction", PredictionRow.class).nullForZero("start_time");

    private static final int ROWS_AT_ONCE = 1000;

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
                .collect(Collectors.toCollection(LinkedHashSet::new));
        Set<PredictionRow> before = stored;
        if (wanted.equals(before)) {
            return;
        }
        // If this fails there is no telling what the table holds, so the next call starts over.
        stored = null;
        if (before == null) {
            database.write(handle -> handle.execute("DELETE FROM prediction"));
        }
        Set<PredictionRow> old = before == null ? Set.of() : before;
        inGroups(
                old.stream()
                        .filter(row -> !wanted.contains(row))
                        .map(PredictionRow::jobId)
                        .toList(),
                (out, jobs) -> TABLE.delete(out, "job_id", jobs));
        inGroups(wanted.stream().filter(row -> !old.contains(row)).toList(), TABLE::insert);
        stored = wanted;
    }

    /** One transaction for a long queue would fill the heap, and hold up checkpoints. */
    private <T> void inGroups(List<T> rows, BiConsumer<SqlWriter, List<T>> write) {
        for (int start = 0; start < rows.size(); start += ROWS_AT_ONCE) {
            List<T> group = rows.subList(start, Math.min(rows.size(), start + ROWS_AT_ONCE));
            database.write(handle -> write.accept(new SqlWriter(handle), group));
        }
    }
}
