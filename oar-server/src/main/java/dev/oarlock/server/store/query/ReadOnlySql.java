package dev.oarlock.server.store.query;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.AccountingSettings;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.results.QueryResult;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.Background;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Runs people's own SQL, each query on a connection of its own that the database allows only to read. */
public final class ReadOnlySql {
    private final Database database;
    private final ReadOnlyAccount account;
    private final int seconds;

    public ReadOnlySql(Database database, AccountingSettings settings) {
        this.database = database;
        this.account = database.isEmbedded() ? new H2Account(database) : new MariaDbAccount(database, settings);
        this.seconds = settings.querySeconds();
    }

    /** Blocks until the first row is ready. Closing the answer calls {@code done}. */
    public QueryResult run(Caller caller, String sql, CompletableFuture<?> unwanted, Runnable done) {
        JdbcQuery query;
        try {
            query = new JdbcQuery(account.connect(caller, sql), seconds, done);
        } catch (SQLException e) {
            throw Refusal.forbidden("cannot open a read-only connection: " + e.getMessage()
                    + "; try again, then check query_user and query_password");
        }
        try {
            var unused = unwanted.thenRunAsync(query::cancel, Background::run);
            query.execute(sql);
            return query;
        } catch (RuntimeException e) {
            query.close();
            throw e;
        }
    }

    /** A query for the readable tables and their columns. */
    public String columnsQuery() {
        return ReadableTables.of(database).readable().stream()
                .map(table -> "'" + table.replace("'", "''") + "'")
                .collect(Collectors.joining(
                        ", ",
                        "SELECT table_name AS table_name, column_name AS column_name FROM information_schema.columns"
                                + " WHERE table_schema = SCHEMA() AND table_name IN (",
                        ") ORDER BY table_name, ordinal_position"));
    }

    /** What MariaDB's administrator runs, in Oarlock's database, to let NAME or NAME@HOST read what oarsql reads. */
    public List<String> grants(String typed) {
        if (database.isEmbedded()) {
            throw Refusal.wrongState(
                    "this cluster is on embedded H2, which no other program can open; a dashboard needs MariaDB");
        }
        int at = typed.lastIndexOf('@');
        return ReadableTables.of(database)
                .publicGrants(
                        database,
                        ReadableTables.quoted(at < 0 ? typed : typed.substring(0, at)) + "@"
                                + ReadableTables.quoted(at < 0 ? "%" : typed.substring(at + 1)));
    }
}
