package dev.oarlock.server.store.query;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.AccountingSettings;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.Secrets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The account that the settings name, or else one that the server makes. A server that may not make accounts lends
 * its own, to administrators only, in a read-only session where empty tables stand in front of the private ones.
 */
final class MariaDbAccount implements ReadOnlyAccount {
    private static final Logger LOG = LoggerFactory.getLogger(MariaDbAccount.class);

    /** The driver holds a whole row, so this also bounds the server's own memory. */
    private static final int SESSION_BYTES = 128 << 20;

    private final Database database;
    private final AccountingSettings settings;
    private final String password = Secrets.random();
    private Optional<String> made = Optional.empty();
    private boolean tried;

    MariaDbAccount(Database database, AccountingSettings settings) {
        this.database = database;
        this.settings = settings;
    }

    @Override
    public Connection connect(Caller caller, String query) throws SQLException {
        Connection connection = connect(caller);
        try {
            if (!caller.administrator() && readsCommands(connection)) {
                throw Refusal.forbidden(
                        "the account in query_user can read other users' commands; an administrator must run what \"oarsql --grants\" prints");
            }
            introduce(
                    caller, connection.unwrap(org.mariadb.jdbc.Connection.class).getThreadId());
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private boolean readsCommands(Connection connection) throws SQLException {
        if (settings.queryUser().isEmpty()) {
            return false;
        }
        try (Statement statement = connection.createStatement()) {
            return statement.execute("SELECT command FROM spec LIMIT 0");
        } catch (SQLSyntaxErrorException denied) {
            return false;
        }
    }

    /** Tells the view {@code jobs} whose arguments this connection may see. */
    private synchronized void introduce(Caller caller, long connection) {
        database.write(handle -> {
            handle.execute(
                    "DELETE FROM query_reader WHERE expires_at <= UNIX_TIMESTAMP() OR connection_id = ?", connection);
            handle.execute(
                    "INSERT INTO query_reader VALUES (?, ?, ?, UNIX_TIMESTAMP() + ?)",
                    connection,
                    caller.user(),
                    caller.administrator(),
                    settings.querySeconds() + 2);
        });
    }

    private Connection connect(Caller caller) throws SQLException {
        Configuration own = Configuration.parse(database.address()).toBuilder()
                .allowLocalInfile(false)
                .allowMultiQueries(false)
                .build();
        if (!settings.queryUser().isEmpty()) {
            return open(own.clone(settings.queryUser(), settings.queryPassword()), List.of());
        }
        Optional<String> user = user();
        if (user.isPresent()) {
            return open(own.clone(user.get(), password), List.of());
        }
        caller.checkAdministrator("query the database until it has a read-only account (query_user)");
        return open(
                own,
                ReadableTables.of(database).hidden().stream()
                        .filter(table -> !table.equals("query_reader"))
                        .map(table -> "CREATE TEMPORARY TABLE " + ReadableTables.quoted(table) + " (is_private INT)")
                        .toList());
    }

    private Connection open(Configuration account, List<String> first) throws SQLException {
        List<String> statements = new ArrayList<>(first);
        // Without backslashes, a text ends where QueryText takes it to.
        statements.add("SET sql_mode = 'NO_BACKSLASH_ESCAPES', time_zone = '+00:00', max_session_mem_used = "
                + SESSION_BYTES + ", max_statement_time = " + (settings.querySeconds() + 1));
        statements.add("SET SESSION TRANSACTION READ ONLY");
        try {
            return ReadOnlyAccount.prepared(Driver.connect(account), statements);
        } catch (SQLException e) {
            forget();
            throw e;
        }
    }

    /** The account may have been dropped, or another server may have made it anew. */
    private synchronized void forget() {
        tried = false;
    }

    /** Empty if the server may not make one. */
    private synchronized Optional<String> user() {
        if (!tried) {
            made = database.jdbi().withHandle(this::make);
            tried = true;
        }
        return made;
    }

    private Optional<String> make(Handle handle) {
        ReadableTables schema = ReadableTables.of(database);
        String user = handle.select("SELECT CONCAT('oarsql_', LEFT(MD5(SCHEMA()), 12))")
                .mapTo(String.class)
                .one();
        String host = handle.select("SELECT SUBSTRING_INDEX(USER(), '@', -1)")
                .mapTo(String.class)
                .one();
        String account = ReadableTables.quoted(user) + "@" + ReadableTables.quoted(host);
        try (Statement statement = handle.getConnection().createStatement()) {
            statement.execute("CREATE OR REPLACE USER " + account + " IDENTIFIED BY '" + password + "'");
            for (String grant : schema.publicGrants(database, account)) {
                statement.execute(grant);
            }
            return Optional.of(user);
        } catch (SQLException e) {
            LOG.info(
                    "Only administrators can use oarsql until query_user is set: {}",
                    String.valueOf(e.getMessage()).replace(password, "***"));
            return Optional.empty();
        }
    }
}
