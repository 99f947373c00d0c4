package dev.oarlock.server.store.query;

import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.Secrets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/** A user without H2's administrator right, which files, shutdown and other users' sessions all need. */
final class H2Account implements ReadOnlyAccount {
    private static final String USER = "oarlock_reader";
    private static final Pattern SUBQUERY = Pattern.compile("(?i)\\(\\s*(select|with)\\b");

    private final Database database;
    private final String password = Secrets.random();
    private boolean made;

    H2Account(Database database) {
        this.database = database;
    }

    @Override
    public Connection connect(Caller caller, String query) throws SQLException {
        caller.checkAdministrator("query the embedded database, where a query shares the server's memory");
        make();
        // The options belong to the database that is already open, and only an administrator may repeat them.
        String file = database.address().substring(0, database.address().indexOf(';'));
        List<String> session = List.of(
                // Streaming has H2 work a subquery out again for every row. Without it, a long result waits in a file.
                "SET LAZY_QUERY_EXECUTION " + !SUBQUERY.matcher(query).find(),
                // Columns have these names, as they may in MariaDB.
                "SET NON_KEYWORDS DAY, MONTH, YEAR, USER, VALUE",
                // An open transaction keeps the pages that a slow reader has yet to reach from being written over.
                "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                "SET AUTOCOMMIT OFF");
        return ReadOnlyAccount.prepared(DriverManager.getConnection(file + ";IFEXISTS=TRUE", USER, password), session);
    }

    private synchronized void make() {
        if (!made) {
            List<String> grants = ReadableTables.of(database).grants(USER);
            database.write(handle -> {
                handle.execute("DROP USER IF EXISTS " + USER);
                handle.execute("CREATE USER " + USER + " PASSWORD '" + password + "'");
                grants.forEach(handle::execute);
            });
            made = true;
        }
    }
}
