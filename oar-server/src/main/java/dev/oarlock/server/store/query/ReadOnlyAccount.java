package dev.oarlock.server.store.query;

import dev.oarlock.server.identity.Caller;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Opens connections that can only read, and only what {@link ReadableTables} allows. */
interface ReadOnlyAccount {
    /** Refuses a caller who may not query this database. */
    Connection connect(Caller caller, String query) throws SQLException;

    /** Closes the connection if a statement fails. */
    static Connection prepared(Connection connection, List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }
}
