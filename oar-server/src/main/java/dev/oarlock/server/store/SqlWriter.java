package dev.oarlock.server.store;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements for many rows at once, and can keep them for the redo log. It is plain JDBC, through which storing a large array takes half as
 * long as through Jdbi.
 */
public final class SqlWriter {
    private static final int ROWS_AT_ONCE = 2000;

    private final Handle handle;
    private final @Nullable List<Executed> kept;

    /** A statement, with the values of each time that it ran. */
    record Executed(String sql, List<List<@Nullable Object>> rows) {}

    public SqlWriter(Handle handle) {
        this(handle, null);
    }

    SqlWriter(Handle handle, @Nullable List<Executed> kept) {
        this.handle = handle;
        this.kept = kept;
    }

    /** Returns how many rows it changed. */
    int execute(String sql, @Nullable Object... values) {
        return execute(new Executed(sql, List.of(Arrays.asList(values))));
    }

    /** Each thing's values take the place of the question marks. */
    public <T> void executeEach(String sql, Collection<T> things, Function<T, List<?>> values) {
        if (!things.isEmpty()) {
            execute(new Executed(
                    sql,
                    things.stream()
                            .map(values)
                            .map(Collections::<@Nullable Object>unmodifiableList)
                            .toList()));
        }
    }

    int execute(Executed statement) {
        int changed = 0;
        try (PreparedStatement prepared = handle.getConnection().prepareStatement(statement.sql())) {
            int count = 0;
            for (List<?> row : statement.rows()) {
                bind(prepared, row);
                if (statement.rows().size() == 1) {
                    changed = prepared.executeUpdate();
                    break;
                }
                prepared.addBatch();
                if (++count % ROWS_AT_ONCE == 0 || count == statement.rows().size()) {
                    prepared.executeBatch();
                }
            }
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, null);
        }
        if (kept != null) {
            kept.add(statement);
        }
        return changed;
    }

    static void bind(PreparedStatement statement, List<?> values) throws SQLException {
        for (int place = 0; place < values.size(); place++) {
            statement.setObject(place + 1, values.get(place));
        }
    }
}
