package dev.oarlock.server.query;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.AccountingSettings;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.Background;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** People's own SQL, each query on a connection of its own that the database allows only to read. */
public final class Queries {
    private static final int AT_ONCE = 16;
    private static final int AT_ONCE_FOR_ONE_USER = 8;

    private final Database database;
    private final AccountingSettings settings;
    private final ReadOnlyAccount account;
    private final Runnable freshen;
    private final List<String> asking = new ArrayList<>();

    /** Before each query, {@code freshen} brings the views up to date. */
    public Queries(Database database, AccountingSettings settings, Runnable freshen) {
        this.database = database;
        this.settings = settings;
        this.freshen = freshen;
        this.account = database.isEmbedded() ? new H2Account(database) : new MariaDbAccount(database, settings);
    }

    /**
     * Blocks until the first row is ready. The caller closes the answer.
     *
     * @param unwanted completes if the caller has gone
     */
    public QueryResult ask(Caller caller, String text, CompletableFuture<?> unwanted) {
        String sql = QueryText.checked(text);
        QueryResult answer = open(caller, sql);
        try {
            var unused = unwanted.thenRunAsync(answer::cancel, Background::run);
            answer.execute(sql);
            return answer;
        } catch (RuntimeException e) {
            answer.close();
            throw e;
        }
    }

    private QueryResult open(Caller caller, String sql) {
        enter(caller.user());
        try {
            freshen.run();
            return new QueryResult(account.connect(caller, sql), settings.querySeconds(), () -> leave(caller.user()));
        } catch (SQLException e) {
            leave(caller.user());
            throw new Refusal(
                    Refusal.Kind.FORBIDDEN,
                    "cannot open a read-only connection: " + e.getMessage()
                            + "; try again, then check query_user and query_password");
        } catch (RuntimeException e) {
            leave(caller.user());
            throw e;
        }
    }

    private synchronized void enter(String user) {
        if (asking.size() >= AT_ONCE || Collections.frequency(asking, user) >= AT_ONCE_FOR_ONE_USER) {
            throw new Refusal(
                    Refusal.Kind.LIMIT,
                    "too many queries are running: the limit is " + AT_ONCE_FOR_ONE_USER + " for one user, and "
                            + AT_ONCE + " in all; try again when one has ended");
        }
        asking.add(user);
    }

    private synchronized void leave(String user) {
        asking.remove(user);
    }

    /** A query for the readable tables and their columns. */
    public String columnsQuery() {
        return Schema.of(database).readable().stream()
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
            throw new Refusal(
                    Refusal.Kind.WRONG_STATE,
                    "this cluster is on embedded H2, which no other program can open; a dashboard needs MariaDB");
        }
        int at = typed.lastIndexOf('@');
        return Schema.of(database)
                .grants(Schema.quoted(at < 0 ? typed : typed.substring(0, at)) + "@"
                        + Schema.quoted(at < 0 ? "%" : typed.substring(at + 1)));
    }
}
