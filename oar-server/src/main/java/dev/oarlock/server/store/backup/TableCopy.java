package dev.oarlock.server.store.backup;

import com.fasterxml.jackson.databind.MappingIterator;
import dev.oarlock.core.json.Json;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.SqlWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Rows to JSON and back, a few at a time. A table gives the same bytes on H2 and on MariaDB. */
final class TableCopy {

    private static final int ROWS_PER_BATCH = 1000;

    private TableCopy() {}

    /** Every table but the record of migrations and the lease, which belong to one database. */
    static List<String> tables(Handle handle) {
        return handle.select(
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = SCHEMA()"
                                + " AND table_type = 'BASE TABLE' AND table_name NOT IN (?, 'lease') ORDER BY 1",
                        Database.VERSION_TABLE)
                .mapTo(String.class)
                .list();
    }

    static BackupManifest.Contents export(Handle handle, String table, OutputStream out)
            throws IOException, SQLException {
        try (Statement statement = handle.getConnection().createStatement()) {
            statement.setFetchSize(ROWS_PER_BATCH);
            ResultSet row = statement.executeQuery("SELECT * FROM " + quoted(table));
            ResultSetMetaData shape = row.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int column = 1; column <= shape.getColumnCount(); column++) {
                columns.add(shape.getColumnName(column));
            }
            long rows = 0;
            long checksum = 0;
            for (; row.next(); rows++) {
                byte[] line = Json.writer().writeValueAsBytes(values(row, shape));
                checksum += hash(line);
                out.write(line);
                out.write('\n');
            }
            return new BackupManifest.Contents(table, columns, rows, checksum);
        }
    }

    private static List<@Nullable Object> values(ResultSet row, ResultSetMetaData shape) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        for (int column = 1; column <= shape.getColumnCount(); column++) {
            Object value = switch (shape.getColumnType(column)) {
                case Types.BOOLEAN, Types.BIT -> row.getBoolean(column);
                case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> row.getLong(column);
                case Types.DOUBLE, Types.FLOAT -> row.getDouble(column) + 0.0; // Only one has -0.
                default -> row.getString(column);
            };
            values.add(row.wasNull() ? null : value);
        }
        return values;
    }

    private static long hash(byte[] line) {
        return UUID.nameUUIDFromBytes(line).getLeastSignificantBits();
    }

    /** Replaces the table's rows. */
    static void load(Handle handle, BackupManifest.Contents contents, InputStream in) throws IOException {
        String insert = contents.columns().stream()
                .map(TableCopy::quoted)
                .collect(Collectors.joining(
                        ", ",
                        "INSERT INTO " + quoted(contents.table()) + " (",
                        ") VALUES (?" + ", ?".repeat(contents.columns().size() - 1) + ")"));
        handle.execute("DELETE FROM " + quoted(contents.table()));
        List<List<?>> batch = new ArrayList<>();
        try (MappingIterator<Object[]> rows =
                Json.reader().forType(Object[].class).readValues(Json.reader().createParser(in))) {
            while (rows.hasNextValue()) {
                batch.add(Arrays.asList(rows.nextValue()));
                if (batch.size() == ROWS_PER_BATCH || !rows.hasNextValue()) {
                    handle.useTransaction(same -> new SqlWriter(same).executeEach(insert, batch, row -> row));
                    batch.clear();
                }
            }
        }
    }

    private static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
