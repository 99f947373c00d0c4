package dev.oarlock.server.store.query;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.results.QueryResult;
import dev.oarlock.wire.link.Background;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.h2.jdbc.JdbcException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A user's query on a connection of its own, which is cancelled when its time is up. */
final class JdbcQuery implements QueryResult {
    private static final Logger LOG = LoggerFactory.getLogger(JdbcQuery.class);

    /** H2's "not enough rights" and "admin rights required", and MariaDB's denials. */
    private static final Set<Integer> DENIALS = Set.of(90096, 90040, 1044, 1142, 1143, 1227, 1792);

    /** How the SQL states for a table or a column that does not exist begin. */
    private static final String UNKNOWN_NAME = "42S";

    private final Statement statement;
    private final Connection connection;
    private final int seconds;
    private final Runnable onClose;
    private final Future<?> timer;
    private final CompletableFuture<Void> cancelled = new CompletableFuture<>();
    private final List<String> columns = new ArrayList<>();
    private @Nullable ResultSet rows;

    JdbcQuery(Connection connection, int seconds, Runnable onClose) throws SQLException {
        this.connection = connection;
        this.statement = connection.createStatement();
        this.seconds = seconds;
        this.onClose = onClose;
        this.timer = Background.after(Duration.ofSeconds(seconds), () -> Background.run(this::cancel));
    }

    void execute(String sql) {
        try {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(1);
            // A cancellation is lost if it comes before the statement has begun.
            statement.setQueryTimeout(seconds + 1);
            ResultSet result = statement.executeQuery(sql);
            ResultSetMetaData shape = result.getMetaData();
            for (int column = 1; column <= shape.getColumnCount(); column++) {
                columns.add(shape.getColumnLabel(column));
            }
            rows = result;
        } catch (SQLException e) {
            throw refusal(e);
        } catch (StackOverflowError e) {
            throw Refusal.pastLimit("the query is nested too deeply; simplify it");
        }
    }

    @Override
    public List<String> columns() {
        return List.copyOf(columns);
    }

    @Override
    public Optional<List<@Nullable Object>> next() {
        ResultSet result = Objects.requireNonNull(rows);
        if (cancelled.isDone()) {
            throw overrun();
        }
        try {
            if (!result.next()) {
                return Optional.empty();
            }
            List<@Nullable Object> row = new ArrayList<>();
            for (int column = 1; column <= columns.size(); column++) {
                row.add(value(result, column));
            }
            return Optional.of(row);
        } catch (SQLException e) {
            throw refusal(e);
        }
    }

    private static @Nullable Object value(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        if (value == null || value instanceof Boolean) {
            return value;
        }
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            return new BigDecimal(number.toString()).stripTrailingZeros();
        }
        return row.getString(column);
    }

    @Override
    public void await(CompletableFuture<?> taken) {
        CompletableFuture.anyOf(taken, cancelled).join();
    }

    /** Any thread may call. */
    void cancel() {
        if (cancelled.complete(null)) {
            try {
                statement.cancel();
            } catch (SQLException e) {
                LOG.debug("The query had already ended", e);
            }
        }
    }

    private Refusal overrun() {
        return Refusal.pastLimit("the query and its output took longer than the limit of " + seconds
                + " s (max_query_seconds); narrow it, or read a view of totals");
    }

    private Refusal refusal(SQLException e) {
        if (cancelled.isDone()) {
            return overrun();
        }
        String cause = e instanceof JdbcException h2
                ? h2.getOriginalMessage()
                : String.valueOf(e.getMessage()).replaceFirst("^\\(conn=\\d+\\) *", "");
        cause = cause.length() > 600 ? cause.substring(0, 600) + "..." : cause;
        if (DENIALS.contains(e.getErrorCode())) {
            return Refusal.forbidden("a query is read-only, and sees nothing private: " + cause);
        }
        boolean unknownName = String.valueOf(e.getSQLState()).startsWith(UNKNOWN_NAME);
        return Refusal.malformed(cause + (unknownName ? "; oarsql --columns lists the tables and their columns" : ""));
    }

    @Override
    public void close() {
        timer.cancel(false);
        cancelled.complete(null);
        try (connection) {
            // Closing alone would have MariaDB's driver read all the remaining rows.
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("The connection was already broken", e);
        } finally {
            onClose.run();
        }
    }
}
