package dev.oarlock.server.store.embedded;

import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.RandomAccessStore;
import org.h2.store.fs.FilePath;

/**
 * What makes embedded H2 durable and keeps it small. A commit of the controller's is synced to the {@link RedoLog}. A checkpoint has H2
 * write its pages and seals the {@link GuardedFile}, which also keeps every other writer's commits.
 *
 * <p>H2 takes the roots of its tables one after another, so what it stores beside a running transaction can have half of it. That is why
 * writers hold a lock, and a checkpoint waits for them.
 */
public final class EmbeddedFiles {
    /**
     * H2's own writer and its housekeeping never come round, since checkpoints do their work. Dead pages need not be kept for long, as
     * no crash goes back to them.
     */
    public static final String OPTIONS =
            ";MODE=MariaDB;DATABASE_TO_LOWER=TRUE;DB_CLOSE_ON_EXIT=FALSE;QUERY_CACHE_SIZE=128;PAGE_SIZE=4096"
                    + ";WRITE_DELAY=2000000000;RETENTION_TIME=3000;MAX_COMPACT_TIME=0;CACHE_SIZE="
                    + Math.min(48 << 10, Runtime.getRuntime().maxMemory() >> 13);

    private static final long MOST_UNWRITTEN_BYTES = Runtime.getRuntime().maxMemory() / 256;
    private static final int LEAST_FILL_PERCENT = 60;
    private static final long SMALL_FILE_BYTES = 8 << 20;
    private static final int REWRITTEN_AT_ONCE = 2 << 20;
    private static final long MOVED_AT_ONCE = 16 << 20;

    private final Path file;
    private final RedoLog log;

    /** Apart from the controller's lock, so that the controller does not queue behind a checkpoint that waits for a long transaction. */
    private final ReadWriteLock otherWriters = new ReentrantReadWriteLock(true);

    private final ReentrantLock controller = new ReentrantLock(true);
    private volatile long sealedRevision;
    /** Logged since H2 last wrote. It belongs to the controller's lock. */
    private long unwrittenBytes;

    static {
        FilePath.register(new GuardedFile.GuardedPath());
    }

    /** Only once H2 has the file, whose lock also stands for the log. */
    public EmbeddedFiles(Path directory) throws IOException {
        this.file = fileIn(directory);
        this.log = new RedoLog(directory);
    }

    public static Path fileIn(Path directory) {
        return directory.toAbsolutePath().normalize().resolve("oarlock.mv.db");
    }

    public static String url(Path directory) {
        String name = fileIn(directory).resolveSibling("oarlock").toString();
        if (name.contains(";")) {
            throw Refusal.malformed("H2 cannot keep a database under a path with a ';'; choose another directory");
        }
        return "jdbc:h2:" + GuardedFile.SCHEME + ":" + name + OPTIONS;
    }

    /** H2 would take an emptied file for a new one. Other damage is found when the file is opened. */
    public static void refuseIfEmptied(Path directory) throws IOException {
        if (fileIn(directory).toFile().length() == 0) {
            GuardedFile.check(fileIn(directory));
        }
    }

    /** Held from the first write of the controller's transaction to its end. */
    public Lock controllerLock() {
        return controller;
    }

    /** Held for any other transaction that writes. */
    public Lock writerLock() {
        return otherWriters.readLock();
    }

    /** With the controller's lock. Returns when the commit is on disk. */
    public void log(Connection connection, long from, long to, byte[] statements) throws IOException, SQLException {
        // H2 guesses the size of what it holds from a sample, and large rows would pile up until they filled the heap.
        if (unwrittenBytes > MOST_UNWRITTEN_BYTES) {
            writePages(storeOf(connection));
        }
        log.append(from, to, statements, sealedRevision);
        unwrittenBytes += statements.length;
    }

    private void writePages(MVStore store) {
        store.commit();
        unwrittenBytes = 0;
    }

    /** With the controller's lock. */
    public List<RedoLog.LoggedCommit> loggedAfter(long revision) throws IOException {
        return log.after(revision);
    }

    /** Returns when all that was committed is in the file. The revision is one that the same connection has seen committed. */
    public void checkpoint(Connection connection, long revision) throws IOException, SQLException {
        MVStore store = storeOf(connection);
        GuardedFile guarded = GuardedFile.openAt(file);
        stopWriters();
        AtomicBoolean stopped = new AtomicBoolean(true);
        Runnable resume = () -> {
            if (stopped.getAndSet(false)) {
                resumeWriters();
            }
        };
        try {
            writePages(store);
            // H2 may still be writing an earlier chunk on a thread of its own.
            store.executeFilestoreOperation(() -> {});
            guarded.seal(resume);
            sealedRevision = revision;
        } finally {
            resume.run();
            if (guarded.isBroken()) {
                store.closeImmediately();
            }
        }
    }

    /** Moves a few megabytes of live pages together, and towards the start of the file, so that the next checkpoint can shorten it. */
    public void compact(Connection connection) throws SQLException {
        MVStore store = storeOf(connection);
        RandomAccessStore chunks = (RandomAccessStore) store.getFileStore();
        if (chunks.size() > SMALL_FILE_BYTES) {
            // It writes, and must not do so between a checkpoint's commit and its seal.
            writerLock().lock();
            try {
                store.compact(LEAST_FILL_PERCENT, REWRITTEN_AT_ONCE);
                chunks.compactMoveChunks(LEAST_FILL_PERCENT, MOVED_AT_ONCE, store);
            } finally {
                writerLock().unlock();
            }
        }
    }

    private static MVStore storeOf(Connection connection) throws SQLException {
        return ((SessionLocal) connection.unwrap(JdbcConnection.class).getSession())
                .getDatabase()
                .getStore()
                .getMvStore();
    }

    private void stopWriters() {
        otherWriters.writeLock().lock();
        controller.lock();
    }

    private void resumeWriters() {
        controller.unlock();
        otherWriters.writeLock().unlock();
    }

    /** Runs what closes H2 while nothing writes, and keeps what H2 then stores. */
    public void closing(Runnable closeH2) throws IOException {
        stopWriters();
        try {
            GuardedFile.openAt(file).sealOnClose();
        } finally {
            closeH2.run();
            resumeWriters();
            log.close();
        }
    }

    /** Moves the database's files into a new folder beside them, and returns that. */
    public static Path setAside(Path directory, long now) throws IOException {
        Path folder = Files.createTempDirectory(
                directory, "damaged-" + LocalDate.ofInstant(Instant.ofEpochSecond(now), ZoneOffset.UTC) + "-");
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(directory, "oarlock.{mv.db,sums,undo,redo1,redo2}")) {
            for (Path file : files) {
                Files.move(file, folder.resolve(file.getFileName()));
            }
        }
        return folder;
    }
}
