package dev.oarlock.server.store;

import dev.oarlock.server.results.Shadow;
import dev.oarlock.server.results.ShadowComparison;
import java.util.List;

/** A site's own models, the candidates in shadow, and what their comparisons found. Changes are durable when they return. */
public record LearningTables(Database database) {
    private static final RecordTable<ModelRow> MODELS = RecordTable.of("model", ModelRow.class);
    private static final RecordTable<Shadow> SHADOWS = RecordTable.of("shadow", Shadow.class);
    private static final RecordTable<ShadowComparison> RESULTS =
            RecordTable.of("shadow_result", ShadowComparison.class);

    private static final String OF_CANDIDATE = " WHERE queue_name = ? AND candidate = ?";

    /** The contents are the model's file, in Base64. */
    public record ModelRow(String name, String contents, long addedAt) {}

    public List<ModelRow> models() {
        return database.read(MODELS::all);
    }

    public void put(ModelRow model) {
        replace(MODELS, model, "DELETE FROM model WHERE name = ?", model.name());
    }

    /** False if there was none. */
    public boolean removeModel(String name) {
        return database.writeDurably(handle -> handle.execute("DELETE FROM model WHERE name = ?", name) > 0);
    }

    public List<Shadow> shadows() {
        return database.read(handle -> SHADOWS.where(handle, "TRUE ORDER BY queue_name, candidate"));
    }

    public void put(Shadow shadow) {
        replace(SHADOWS, shadow, "DELETE FROM shadow" + OF_CANDIDATE, shadow.queue(), shadow.candidate());
    }

    public boolean remove(String queue, String candidate) {
        return database.writeDurably(
                handle -> handle.execute("DELETE FROM shadow" + OF_CANDIDATE, queue, candidate) > 0);
    }

    public void add(ShadowComparison result) {
        replace(
                RESULTS,
                result,
                "DELETE FROM shadow_result" + OF_CANDIDATE + " AND compared_at = ?",
                result.shadow().queue(),
                result.shadow().candidate(),
                result.time());
    }

    /** Oldest first. */
    public List<ShadowComparison> since(long time) {
        return database.read(
                handle -> RESULTS.where(handle, "compared_at >= ? ORDER BY queue_name, candidate, compared_at", time));
    }

    private <R extends Record> void replace(RecordTable<R> table, R row, String delete, Object... key) {
        database.writeDurably(handle -> {
            handle.execute(delete, key);
            table.insert(new SqlWriter(handle), List.of(row));
            return true;
        });
    }
}
