package dev.oarlock.server.store;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.store.embedded.DamagedDatabase;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** Tells whether the database answers and is sound, for those who know nothing else of it. */
public final class DatabaseHealth {
    /** Anyone may ask, so reading the files takes at most a twentieth of the time. */
    private static final int REST_PER_WORK = 19;

    private final Database database;
    private long nextRead = System.nanoTime();
    private @Nullable String damage;

    public DatabaseHealth(Database database) {
        this.database = database;
    }

    /** Refuses, or fails, unless the files are as they were written and a query gets its answer. */
    public synchronized void check() {
        long began = System.nanoTime();
        if (damage == null && began - nextRead >= 0) {
            try {
                database.checkFiles();
            } catch (DamagedDatabase e) {
                damage = e.getMessage();
            }
            long ended = System.nanoTime();
            nextRead = ended + REST_PER_WORK * (ended - began);
        }
        if (damage != null) {
            throw Refusal.unavailable(damage);
        }
        database.read(handle ->
                handle.select("SELECT epoch FROM leader").mapTo(Long.class).one());
    }

    /** Whether this was thrown by a statement, or by the attempt to connect. */
    public static boolean isFailure(RuntimeException failure) {
        return failure instanceof JdbiException;
    }
}
