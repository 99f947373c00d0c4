package dev.oarlock.server.store;

import org.jdbi.v3.core.JdbiException;

/** Tells whether the database answers, for those who know nothing else of it. */
public final class DatabaseHealth {
    private DatabaseHealth() {}

    /** Throws unless a query gets its answer. */
    public static void check(Database database) {
        database.jdbi()
                .useHandle(handle -> handle.select("SELECT epoch FROM leader")
                        .mapTo(Long.class)
                        .one());
    }

    /** Whether this was thrown by a statement, or by the attempt to connect. */
    public static boolean isFailure(RuntimeException failure) {
        return failure instanceof JdbiException;
    }
}
