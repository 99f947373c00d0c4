package dev.oarlock.server.store;

import dev.oarlock.server.concurrent.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which of several servers on one MariaDB leads. The holder counts beats in a row, and a standby takes over
 * when the count stands still, so no two clocks are ever compared. The lease only makes a failover quick and orderly:
 * it is the epoch, checked by every write, that makes it safe.
 */
public final class Lease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final long BEAT_MILLIS = 1000;
    private static final long LOOK_MILLIS = 250;
    /** Looks are counted, not timed, so that a standby that was itself frozen does not blame the leader. */
    private static final int STILL_LOOKS = 16;

    private final Database database;
    private final CompletableFuture<Boolean> lost = new CompletableFuture<>();
    private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor(Threads.named("lease"));

    private record LeaseRow(String holder, long beats) {}

    private Lease(Database database) {
        this.database = database;
    }

    /** Returns once this server leads, with the schema up to date. Only one process can open an embedded database. */
    public static Lease acquire(Database database) throws InterruptedException {
        Lease lease = new Lease(database);
        try {
            if (!database.isEmbedded()) {
                // A standby of a later release must leave the tables as the leader knows them.
                database.migrateTo("1");
                String previous = lease.claim();
                var unused = lease.heart.scheduleWithFixedDelay(lease::beat, 0, BEAT_MILLIS, TimeUnit.MILLISECONDS);
                // A frozen leader may be inside a transaction, whose locks would hold us up for as long.
                lease.connectionsOf(previous).forEach(lease::kill);
                database.takeOver();
            }
            database.durability().checkMark();
            database.migrate();
            return lease;
        } catch (RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    /** Completes if another server takes the lease. */
    public CompletableFuture<Boolean> lost() {
        return lost.copy();
    }

    /** Returns the holder before. */
    private String claim() throws InterruptedException {
        LeaseRow seen = new LeaseRow("", -1);
        int still = 0;
        for (int look = 0; ; look++) {
            try {
                LeaseRow row = read();
                still = row.equals(seen) ? still + 1 : 0;
                seen = row;
                if ((still >= STILL_LOOKS || connectionsOf(row.holder()).isEmpty()) && take(row)) {
                    return row.holder();
                }
            } catch (JdbiException e) {
                still = 0;
                LOG.warn("Cannot reach the database: {}", e.getMessage());
            }
            if (look == 0) {
                LOG.info("Standing by: another server leads this database");
            }
            Thread.sleep(LOOK_MILLIS);
        }
    }

    private LeaseRow read() {
        return database.jdbi()
                .withHandle(handle -> handle.select("SELECT holder, beats FROM lease")
                        .mapTo(LeaseRow.class)
                        .one());
    }

    private boolean take(LeaseRow seen) {
        return update("holder = ? WHERE holder = ? AND beats = ?", database.visitor(), seen.holder(), seen.beats());
    }

    private void beat() {
        try {
            if (!update("beats = beats + 1 WHERE holder = ?", database.visitor()) && lost.complete(true)) {
                LOG.error("Stopping: another server has taken over this database");
            }
        } catch (JdbiException e) {
            LOG.warn("Cannot renew the lease: {}", e.getMessage());
        }
    }

    private boolean update(String change, Object... values) {
        return database.jdbi().withHandle(handle -> handle.execute("UPDATE lease SET " + change, values)) == 1;
    }

    /** An account sees only its own connections, so the servers of one cluster share one. */
    private List<Long> connectionsOf(String visitor) {
        return database.jdbi()
                .withHandle(handle -> handle.select(
                                "SELECT id FROM information_schema.processlist"
                                        + " WHERE IS_USED_LOCK(CONCAT(?, ' ', id)) IS NOT NULL",
                                visitor)
                        .mapTo(Long.class)
                        .list());
    }

    private void kill(long connection) {
        try {
            database.jdbi().useHandle(handle -> handle.execute("KILL CONNECTION " + connection));
        } catch (JdbiException e) {
            LOG.debug("The connection has already gone", e);
        }
    }

    /** The next server takes over as soon as the database is closed. */
    @Override
    public void close() {
        heart.shutdown();
    }
}
