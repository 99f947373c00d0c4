package dev.oarlock.server.store;

import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import dev.oarlock.core.json.Json;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.store.embedded.DamagedDatabase;
import dev.oarlock.server.store.embedded.EmbeddedFiles;
import dev.oarlock.server.store.embedded.RedoLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets commits onto the disk, and keeps the {@link HighWaterMark}. MariaDB sees to the first by itself. For embedded H2, this drives the
 * {@link EmbeddedFiles}.
 */
final class Durability {
    private static final Logger LOG = LoggerFactory.getLogger(Durability.class);
    private static final long CHECKPOINT_MILLIS = 1000;

    private final Jdbi jdbi;
    private final Path markFile;
    private final @Nullable EmbeddedFiles files;
    private final ScheduledExecutorService checkpoints =
            Executors.newSingleThreadScheduledExecutor(Threads.named("checkpoint"));
    private HighWaterMark marked = HighWaterMark.ZERO;
    private boolean leading;
    private boolean failing;

    /** The redo log cannot be written, as on a full disk. */
    static final class LogFailure extends UncheckedIOException {
        private static final long serialVersionUID = 1L;

        LogFailure(IOException cause) {
            super(cause);
        }
    }

    Durability(Jdbi jdbi, Path markFile, @Nullable EmbeddedFiles files) {
        this.jdbi = jdbi;
        this.markFile = markFile;
        this.files = files;
    }

    Lock controllerLock() {
        return files == null ? new ReentrantLock() : files.controllerLock();
    }

    Lock writerLock() {
        return files == null ? new ReentrantLock() : files.writerLock();
    }

    /** With the controller's lock, before the transaction is committed, so that nobody reads what a crash would take back. */
    void log(Handle handle, long from, long to, List<SqlWriter.Executed> statements) {
        try {
            if (files != null) {
                files.log(handle.getConnection(), from, to, Json.writer().writeValueAsBytes(statements));
            }
        } catch (IOException e) {
            throw new LogFailure(e);
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, null);
        }
    }

    /** Runs the logged commits that H2 lacks. */
    void redo() {
        if (files == null) {
            return;
        }
        List<RedoLog.LoggedCommit> missing;
        files.controllerLock().lock();
        try (Handle handle = jdbi.open()) {
            missing = files.loggedAfter(revision(handle));
            for (RedoLog.LoggedCommit commit : missing) {
                SqlWriter.Executed[] statements = Json.reader()
                        .readValue(new ByteBufferBackedInputStream(commit.statements()), SqlWriter.Executed[].class);
                handle.useTransaction(same -> {
                    // The first statement moves the revision on, but only in the epoch that it was written in.
                    if (new SqlWriter(same).execute(statements[0]) != 1) {
                        throw new DamagedDatabase("its file is older than its log of changes");
                    }
                    Stream.of(statements).skip(1).forEach(new SqlWriter(same)::execute);
                });
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            files.controllerLock().unlock();
        }
        if (!missing.isEmpty()) {
            checkpoint();
        }
    }

    /** 0 before the first migration. */
    private static long revision(Handle handle) {
        boolean migrated = handle.select(
                        "SELECT 1 FROM information_schema.tables WHERE table_schema = SCHEMA() AND table_name = 'leader'")
                .mapTo(Integer.class)
                .findOne()
                .isPresent();
        return migrated ? HighWaterMark.of(handle).revision() : 0;
    }

    /** Returns when all that has been committed is on disk. */
    void checkpoint() {
        if (files != null) {
            try (Handle handle = jdbi.open()) {
                long revision = revision(handle);
                files.checkpoint(handle.getConnection(), revision);
            } catch (IOException | SQLException e) {
                throw new UnableToExecuteStatementException(e, null);
            }
        }
    }

    /** Throws if the database is behind the mark. */
    void checkMark() {
        HighWaterMark mark = HighWaterMark.load(markFile);
        long revision = jdbi.withHandle(Durability::revision);
        if (revision < mark.revision()) {
            throw new DamagedDatabase("it is at revision " + revision + ", but " + markFile
                    + " shows that it had reached " + mark.revision() + ", with job " + mark.lastJob()
                    + " (removing that file makes the server go on from here, and use ids again)");
        }
    }

    /** For the leader: from now on checkpoints are taken, the file is compacted, and the mark follows. */
    synchronized void startCheckpoints() {
        if (!leading) {
            leading = true;
            var unused = checkpoints.scheduleWithFixedDelay(
                    this::tick, CHECKPOINT_MILLIS, CHECKPOINT_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void tick() {
        if (!leading) {
            return;
        }
        try (Handle handle = jdbi.open()) {
            HighWaterMark reached = HighWaterMark.of(handle);
            if (files != null) {
                if (failing) {
                    // H2 closes itself after a failure, and opens again at its last checkpoint.
                    redo();
                }
                files.compact(handle.getConnection());
                files.checkpoint(handle.getConnection(), reached.revision());
            }
            if (reached.revision() > marked.revision()) {
                reached.save(markFile);
                marked = reached;
            }
            failing = false;
        } catch (IOException | SQLException | RuntimeException e) {
            if (!failing) {
                LOG.warn(
                        "A checkpoint failed, and will be tried each second: {}",
                        DamagedDatabase.behind(e).map(Throwable::getMessage).orElse(e.toString()));
            }
            failing = true;
        }
    }

    /** For a database that was filled behind the controller's back. */
    void markNow() throws IOException {
        checkpoint();
        jdbi.withHandle(HighWaterMark::of).save(markFile);
    }

    synchronized void close(Runnable closeConnections) {
        tick();
        leading = false;
        checkpoints.shutdown();
        try {
            if (files == null) {
                closeConnections.run();
            } else {
                files.closing(closeConnections);
            }
        } catch (IOException e) {
            LOG.warn("The database did not close cleanly: {}", e.getMessage());
        }
    }
}
