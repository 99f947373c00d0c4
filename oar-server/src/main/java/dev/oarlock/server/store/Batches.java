package dev.oarlock.server.store;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;

/** Runs one statement for many rows, in plain JDBC, through which storing a large array takes half as long as through Jdbi. */
public final class Batches {
    private static final int ROWS_AT_ONCE = 2000;

    private Batches() {}

    /** Each row's values take the place of the question marks. */
    public static <T> void execute(Handle handle, String sql, Collection<T> rows, Function<T, List<?>> values) {
        if (rows.isEmpty()) {
            return;
        }
        try (PreparedStatement statement = handle.getConnection().prepareStatement(sql)) {
            int count = 0;
            for (T row : rows) {
                bind(statement, values.apply(row));
                statement.addBatch();
                if (++count % ROWS_AT_ONCE == 0 || count == rows.size()) {
                    statement.executeBatch();
                }
            }
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, null);
        }
    }

    static void bind(PreparedStatement statement, List<?> values) throws SQLException {
        for (int place = 0; place < values.size(); place++) {
            statement.setObject(place + 1, values.get(place));
        }
    }
}
