package dev.oarlock.server.store;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;

/** What the table classes have in common. */
public final class Sql {

    /** It also bounds a read, since H2 copies a large result to disk and back. */
    private static final int ROWS_PER_BATCH = 2000;

    /** Reading across a gap this small costs less than another query. */
    private static final int SMALL_GAP = 32;

    private Sql() {}

    /** Reads one row of a result. */
    @FunctionalInterface
    public interface Reader {
        void read(ResultSet row) throws SQLException;
    }

    /** Runs a statement once for each thing, with its values in the place of the question marks. */
    public static <T> void batch(Handle handle, String sql, Collection<T> things, Function<T, List<?>> values) {
        if (things.isEmpty()) {
            return;
        }
        try (PreparedStatement statement = handle.getConnection().prepareStatement(sql)) {
            int count = 0;
            for (T thing : things) {
                bind(statement, values.apply(thing));
                statement.addBatch();
                if (++count % ROWS_PER_BATCH == 0 || count == things.size()) {
                    statement.executeBatch();
                }
            }
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, null);
        }
    }

    /** The same, for rows that are ready. */
    public static void batch(Handle handle, String sql, List<List<?>> rows) {
        batch(handle, sql, rows, row -> row);
    }

    public static void each(Handle handle, String sql, List<?> values, Reader reader) {
        try (PreparedStatement statement = handle.getConnection().prepareStatement(sql)) {
            bind(statement, values);
            try (ResultSet row = statement.executeQuery()) {
                while (row.next()) {
                    reader.read(row);
                }
            }
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, null);
        }
    }

    /** Runs a query that has {@code BETWEEN ? AND ?} over ranges that cover the ids, and perhaps a few more. */
    public static void eachAmong(Handle handle, String sql, Collection<Long> ids, Reader reader) {
        long[] sorted = ids.stream().mapToLong(Long::longValue).sorted().toArray();
        int first = 0;
        for (int last = 0; last < sorted.length; last++) {
            if (last + 1 == sorted.length
                    || sorted[last + 1] - sorted[last] > SMALL_GAP
                    || last - first == ROWS_PER_BATCH) {
                each(handle, sql, List.of(sorted[first], sorted[last]), reader);
                first = last + 1;
            }
        }
    }

    private static void bind(PreparedStatement statement, List<?> values) throws SQLException {
        for (int place = 0; place < values.size(); place++) {
            statement.setObject(place + 1, values.get(place));
        }
    }

    /** Values, of which some may be null. */
    public static List<?> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    /** An INSERT with a question mark for each column. */
    public static String insert(String table, String columns) {
        return "INSERT INTO " + table + " (" + columns + ") VALUES (" + columns.replaceAll("\\w+", "?") + ")";
    }

    /** An UPDATE with a question mark for each column, and a last one for the id. */
    public static String update(String table, String columns) {
        return "UPDATE " + table + " SET " + columns.replaceAll("\\w+", "$0 = ?") + " WHERE id = ?";
    }
}
