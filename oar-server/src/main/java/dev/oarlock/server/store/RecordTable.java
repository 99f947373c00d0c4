package dev.oarlock.server.store;

import dev.oarlock.core.text.Absence;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;

/**
 * A table whose columns are the components of a record, so that they are listed nowhere else. It writes by the rules by which Jdbi reads: a
 * component's column is its name in snake case or its {@link ColumnName}, and a {@link Nested} record adds its own.
 *
 * <p>Jdbi maps the rows, but the statements are plain JDBC. Through Jdbi's own, a job cost the controller 9 ms of processor time in place of 5. The other tables share this class so that there is one way to write.
 */
public final class RecordTable<R extends Record> {
    /** H2 copies a large result to disk and back. */
    private static final int IDS_PER_QUERY = 2000;

    /** Reading across a gap this small costs less than another query. */
    private static final int SMALL_GAP = 32;

    private record TableColumn(String name, Class<?> type, Function<@Nullable Object, @Nullable Object> value) {}

    private interface RowReader<R> {
        R read(ResultSet row) throws SQLException;
    }

    private final String name;
    private final Class<R> type;
    private final List<TableColumn> columns;
    private final String select;
    private volatile @Nullable RowReader<R> mapper;

    private RecordTable(String name, Class<R> type, List<TableColumn> columns) {
        this.name = name;
        this.type = type;
        this.columns = columns;
        this.select = "SELECT " + listed(columns, "", ", ") + " FROM " + name + " WHERE ";
    }

    public static <R extends Record> RecordTable<R> of(String name, Class<R> type) {
        return new RecordTable<>(name, type, columnsOf(type, row -> row).toList());
    }

    private static Stream<TableColumn> columnsOf(Class<?> type, Function<@Nullable Object, @Nullable Object> record) {
        return Stream.of(type.getRecordComponents()).flatMap(component -> {
            Method accessor = component.getAccessor();
            accessor.setAccessible(true);
            Function<@Nullable Object, @Nullable Object> value =
                    record.andThen(owner -> owner == null ? null : read(accessor, owner));
            if (accessor.isAnnotationPresent(Nested.class)) {
                String prefix = accessor.getAnnotation(Nested.class).value();
                return columnsOf(component.getType(), value)
                        .map(column -> prefix.isEmpty()
                                ? column
                                : new TableColumn(prefix + "_" + column.name(), column.type(), column.value()));
            }
            ColumnName named = accessor.getAnnotation(ColumnName.class);
            Function<Object, @Nullable Object> writer = ColumnTypes.writer(component.getGenericType());
            return Stream.of(new TableColumn(
                    named != null
                            ? named.value()
                            : component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT),
                    component.getType(),
                    value.andThen(plain -> plain == null ? null : writer.apply(plain))));
        });
    }

    private static @Nullable Object read(Method accessor, Object record) {
        try {
            return accessor.invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(accessor.toString(), e);
        }
    }

    /** For NOT NULL columns that spell an absent value as 0 or as empty text. The record's constructor turns those back. */
    RecordTable<R> blankForNull(String... names) {
        return changing(
                names, (column, value) -> value != null ? value : column.type() == String.class ? "" : (Object) 0);
    }

    /** For columns that are NULL where the record has 0, which is what Jdbi reads a NULL as. */
    RecordTable<R> nullForZero(String... names) {
        return changing(names, (column, value) -> Absence.unlessZero((Number) value));
    }

    private RecordTable<R> changing(
            String[] names, BiFunction<TableColumn, @Nullable Object, @Nullable Object> change) {
        Stream.of(names).forEach(this::column);
        return new RecordTable<>(
                name,
                type,
                columns.stream()
                        .map(column -> List.of(names).contains(column.name())
                                ? new TableColumn(
                                        column.name(),
                                        column.type(),
                                        column.value().andThen(value -> change.apply(column, value)))
                                : column)
                        .toList());
    }

    private TableColumn column(String wanted) {
        return columns.stream()
                .filter(column -> column.name().equals(wanted))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(type + " has no column " + wanted));
    }

    /** For a record of which another table holds these columns. */
    RecordTable<R> without(String... names) {
        Stream.of(names).forEach(this::column);
        return new RecordTable<>(
                name,
                type,
                columns.stream()
                        .filter(column -> !List.of(names).contains(column.name()))
                        .toList());
    }

    void insert(SqlWriter out, Collection<R> rows) {
        upsert(out, rows, null);
    }

    /** If a row's key is taken, the assignments change the row that has it. They name the new values as VALUES(column). */
    public void upsert(SqlWriter out, Collection<R> rows, @Nullable String assignments) {
        if (!rows.isEmpty()) {
            batch(
                    out,
                    "INSERT INTO " + name + " (" + listed(columns, "", ", ") + ") VALUES (?"
                            + ", ?".repeat(columns.size() - 1) + ")"
                            + (assignments == null ? "" : " ON DUPLICATE KEY UPDATE " + assignments),
                    columns,
                    rows);
        }
    }

    private void batch(SqlWriter out, String sql, List<TableColumn> bound, Collection<R> rows) {
        out.executeEach(sql, rows, row -> {
            List<@Nullable Object> values = new ArrayList<>(bound.size());
            bound.forEach(column -> values.add(column.value().apply(row)));
            return values;
        });
    }

    /** Finds each row by the key's columns, and sets all the others. */
    void update(SqlWriter out, Collection<R> rows, String... key) {
        if (!rows.isEmpty()) {
            List<TableColumn> set = without(key).columns;
            List<TableColumn> where =
                    columns.stream().filter(column -> !set.contains(column)).toList();
            batch(
                    out,
                    "UPDATE " + name + " SET " + listed(set, " = ?", ", ") + " WHERE " + listed(where, " = ?", " AND "),
                    Stream.concat(set.stream(), where.stream()).toList(),
                    rows);
        }
    }

    /** Deletes the rows that have one of these values in a column. */
    void delete(SqlWriter out, String column, Collection<?> values) {
        out.executeEach("DELETE FROM " + name + " WHERE " + column + " = ?", values, List::of);
    }

    void replaceAll(SqlWriter out, Collection<R> rows) {
        out.execute("DELETE FROM " + name);
        insert(out, rows);
    }

    private static String listed(List<TableColumn> columns, String suffix, String separator) {
        return columns.stream().map(column -> column.name() + suffix).collect(Collectors.joining(separator));
    }

    List<R> all(Handle handle) {
        return where(handle, "TRUE");
    }

    /** The condition has a question mark for each value, and may end in ORDER BY and LIMIT. */
    public List<R> where(Handle handle, String condition, Object... values) {
        RowReader<R> mapper = mapper(handle);

        try (PreparedStatement statement = handle.getConnection().prepareStatement(select + condition)) {
            SqlWriter.bind(statement, Arrays.asList(values));
            List<R> rows = new ArrayList<>();
            try (ResultSet row = statement.executeQuery()) {
                while (row.next()) {
                    rows.add(mapper.read(row));
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, null);
        }
    }

    /** Jdbi would match the columns to the components anew for each query, which costs more than most queries. */
    private RowReader<R> mapper(Handle handle) {
        RowReader<R> known = mapper;
        if (known == null) {
            known = handle.select(select + "FALSE").scanResultSet((rows, context) -> {
                RowMapper<R> matched = context.findMapperFor(type).orElseThrow().specialize(rows.get(), context);
                return row -> matched.map(row, context);
            });
            mapper = known;
        }
        return known;
    }

    /** The rows that have one of these ids in a column, by id, each id's in the order of another column. */
    public Map<Long, List<R>> byId(Handle handle, String column, Set<Long> ids, String order) {
        Function<@Nullable Object, @Nullable Object> idOf = column(column).value();
        Map<Long, List<R>> found = new HashMap<>();
        long[] sorted = ids.stream().mapToLong(Long::longValue).sorted().toArray();
        int first = 0;
        for (int last = 0; last < sorted.length; last++) {
            if (last + 1 == sorted.length
                    || sorted[last + 1] - sorted[last] > SMALL_GAP
                    || last - first == IDS_PER_QUERY) {
                for (R row :
                        where(handle, column + " BETWEEN ? AND ? ORDER BY " + order, sorted[first], sorted[last])) {
                    if (idOf.apply(row) instanceof Long id && ids.contains(id)) {
                        found.computeIfAbsent(id, unused -> new ArrayList<>()).add(row);
                    }
                }
                first = last + 1;
            }
        }
        return found;
    }

    /** The same, where no two rows have one id. */
    public Map<Long, R> byId(Handle handle, Set<Long> ids) {
        Map<Long, R> found = new HashMap<>();
        byId(handle, "id", ids, "id").forEach((id, rows) -> found.put(id, rows.get(0)));
        return found;
    }
}
