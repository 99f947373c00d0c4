package dev.oarlock.server.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.store.embedded.DamagedDatabase;
import dev.oarlock.server.store.embedded.EmbeddedFiles;
import dev.oarlock.server.store.embedded.GuardedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.h2.api.ErrorCode;
import org.h2.mvstore.MVStoreException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;
import org.jspecify.annotations.Nullable;

/** An open database: embedded H2, or MariaDB. */
public final class Database implements AutoCloseable {
    public static final String VERSION_TABLE = "schema_version";

    private static final Pattern PASSWORD = Pattern.compile("(?i)(password\\d?=)[^&;\\s]*");
    private static final Pattern LOOPBACK = Pattern.compile("jdbc:mariadb://(localhost|127\\.0\\.0\\.1|\\[::1])[:/].*");
    private static final int CONNECTIONS = 8;
    private static final int RESERVED_CONNECTIONS = 3;

    private final HikariDataSource source;
    private final HikariDataSource reserve;
    private final Jdbi jdbi;
    private final Jdbi reserved;
    private final Path directory;
    private final boolean embedded;
    private final Durability durability;
    private volatile @Nullable Long epoch;
    private final String visitor;

    private Database(HikariDataSource source, Path directory, String url, String visitor) throws IOException {
        this.source = source;
        this.jdbi = ColumnTypes.install(Jdbi.create(source));
        HikariConfig config = new HikariConfig();
        source.copyStateTo(config);
        config.setPoolName("reserve");
        config.setMaximumPoolSize(RESERVED_CONNECTIONS);
        config.setMinimumIdle(1);
        this.reserve = new HikariDataSource(config);
        this.reserved = ColumnTypes.install(Jdbi.create(reserve));
        this.directory = directory;
        this.embedded = url.isEmpty();
        this.durability = new Durability(
                reserved, HighWaterMark.file(directory, url), embedded ? new EmbeddedFiles(directory) : null);
        this.visitor = visitor;
    }

    /** H2 closes itself when a write fails, as on a full disk. A new connection opens it again; the old ones are dead. */
    private static final class Eviction implements SQLExceptionOverride {
        @java.lang.Override
        public SQLExceptionOverride.Override adjudicate(SQLException failure) {
            return failure instanceof SQLNonTransientConnectionException
                    ? SQLExceptionOverride.Override.MUST_EVICT
                    : SQLExceptionOverride.Override.CONTINUE_EVICT;
        }
    }

    /** Whether the database is away, as opposed to a statement being wrong. */
    public static boolean isOutage(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLNonTransientConnectionException
                    || cause instanceof SQLTransientConnectionException
                    || cause instanceof MVStoreException
                    || cause instanceof Durability.LogFailure) {
                return true;
            }
        }
        return false;
    }

    /** Connects and migrates. */
    public static Database open(Path directory, String url) {
        Database database = connect(directory, url);
        try {
            database.migrate();
        } catch (Refusal refusal) {
            database.close();
            throw refusal;
        }
        return database;
    }

    /**
     * Leaves the schema as it is.
     *
     * @param url empty for embedded H2 in the directory
     */
    public static Database connect(Path directory, String url) {
        String address = address(directory, url);
        String visitor = UUID.randomUUID().toString();
        HikariConfig config = new HikariConfig();
        config.setPoolName("database");
        config.setJdbcUrl(address);
        config.setMaximumPoolSize(CONNECTIONS);
        config.setMinimumIdle(2);
        config.setConnectionTimeout(10_000);
        config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        config.setExceptionOverride(new Eviction());
        if (!url.isEmpty()) {
            // The controller keeps its connection however long nothing happens, so the site's wait_timeout must not end
            // it.
            config.setConnectionInitSql("SET SESSION wait_timeout = 31536000, @visitor = GET_LOCK(CONCAT('" + visitor
                    + " ', CONNECTION_ID()), 0)");
        }
        HikariDataSource source = null;
        Database database = null;
        try {
            if (url.isEmpty()) {
                EmbeddedFiles.refuseIfEmptied(directory);
            }
            source = new HikariDataSource(config);
            database = new Database(source, directory, url, visitor);
            database.durability.redo();
            return database;
        } catch (IOException | RuntimeException e) {
            if (database != null) {
                database.reserve.close();
            }
            if (source != null) {
                source.close();
            }
            DamagedDatabase.behind(e).ifPresent(damage -> {
                throw damage;
            });
            if (Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .anyMatch(cause -> url.isEmpty()
                            && cause instanceof SQLException refused
                            && refused.getErrorCode() == ErrorCode.FILE_CORRUPTED_1)) {
                throw new DamagedDatabase("H2 cannot read " + embeddedFile(directory));
            }
            throw unusable(
                    address, e, "check that it is up, that no other server has it, and the URL's user and password");
        }
    }

    public static Path embeddedFile(Path directory) {
        return EmbeddedFiles.fileIn(directory);
    }

    /** Refuses a database from a later release, and leaves it untouched. */
    public void migrate() {
        migrateTo("latest");
    }

    public void migrateTo(String version) {
        try {
            if (flyway(version).migrate().migrationsExecuted > 0) {
                durability.checkpoint();
            }
        } catch (FlywayException e) {
            throw unusable(address(), e, "it must be empty, or come from this release of Oarlock or an earlier one");
        }
    }

    /** The last migration that it has been through. */
    public String version() {
        return jdbi.withHandle(handle -> handle.select(
                        "SELECT version FROM " + VERSION_TABLE + " ORDER BY installed_rank DESC LIMIT 1")
                .mapTo(String.class)
                .one());
    }

    /** Whether this release has that migration. */
    public boolean knows(String version) {
        return Arrays.stream(flyway("latest").info().all())
                .anyMatch(migration -> migration.getState().isResolved()
                        && migration.getVersion().getVersion().equals(version));
    }

    private Flyway flyway(String target) {
        return Flyway.configure()
                .dataSource(source)
                .locations("classpath:dev/oarlock/migrations")
                .table(VERSION_TABLE)
                .target(target)
                .placeholders(Map.of(
                        "embedded", embedded ? "TRUE" : "FALSE", "connection_id", embedded ? "0" : "CONNECTION_ID()"))
                .ignoreMigrationPatterns(new String[0])
                .load();
    }

    /** A handle in a transaction that sees every table as it was at its first read, and blocks no writer. */
    public Handle atOneMoment() {
        Handle handle = jdbi.open();
        // H2 holds the other tables still only at this level, at which MariaDB would take locks.
        handle.setTransactionIsolationLevel(
                embedded ? TransactionIsolationLevel.SERIALIZABLE : TransactionIsolationLevel.REPEATABLE_READ);
        return handle.begin();
    }

    /** On MariaDB each connection holds a lock of this name and its id, by which other servers know whose it is. */
    String visitor() {
        return visitor;
    }

    private static String address(Path directory, String url) {
        if (url.isEmpty()) {
            return EmbeddedFiles.url(directory);
        }
        Settings.databaseUrl(url);
        // The driver demands TLS, which a server on this host rarely has and does not need.
        boolean plain =
                LOOPBACK.matcher(url).matches() && !url.toLowerCase(Locale.ROOT).contains("ssl");
        return plain ? url + (url.contains("?") ? "&" : "?") + "sslMode=disable" : url;
    }

    private static Refusal unusable(String address, Exception cause, String fix) {
        String why = String.valueOf(cause.getMessage()).lines().limit(2).collect(Collectors.joining(" "));
        return Refusal.unavailable(
                hidden("cannot use the database " + address.replace(EmbeddedFiles.OPTIONS, "") + ": " + why) + "; "
                        + fix);
    }

    private static String hidden(String text) {
        return PASSWORD.matcher(text).replaceAll("$1***");
    }

    public <T> T read(Function<Handle, T> query) {
        return jdbi.withHandle(query::apply);
    }

    /** On connections that users' slow queries cannot take, which launches share with checkpoints. */
    <T> T readUrgently(Function<Handle, T> query) {
        return reserved.withHandle(query::apply);
    }

    /** One transaction on tables that the controller does not write. A crash within a second may undo it. */
    public <T> T writeAndGet(Function<Handle, T> change) {
        Lock writing = durability.writerLock();
        writing.lock();
        try {
            return jdbi.inTransaction(handle -> {
                T result = change.apply(handle);
                checkEpoch(handle);
                return result;
            });
        } finally {
            writing.unlock();
        }
    }

    /** Last in a transaction. The lock keeps a new leader from taking over between the check and the commit. */
    private void checkEpoch(Handle handle) {
        Long own = epoch;
        if (own != null
                && !own.equals(handle.select("SELECT epoch FROM leader" + (embedded ? "" : " LOCK IN SHARE MODE"))
                        .mapTo(Long.class)
                        .one())) {
            throw new Store.Deposed();
        }
    }

    /** As {@link #writeAndGet}, but it is on disk when this returns. */
    public <T> T writeDurably(Function<Handle, T> change) {
        T result = writeAndGet(change);
        durability.checkpoint();
        return result;
    }

    /** Makes this server the only writer, and returns the epoch that shows it. */
    public long takeOver() {
        epoch = null;
        durability.checkMark();
        long taken = writeDurably(handle -> {
            if (handle.execute("UPDATE leader SET epoch = epoch + 1 WHERE epoch <> ?", Store.HALF_RESTORED) == 0) {
                throw Refusal.wrongState("a restore into this database did not finish; run it again");
            }
            return handle.select("SELECT epoch FROM leader").mapTo(Long.class).one();
        });
        epoch = taken;
        durability.startCheckpoints();
        return taken;
    }

    Durability durability() {
        return durability;
    }

    /** The highest job id that the server's directory knows of, in this database or any that it was used with. */
    public long lastKnownJob() throws IOException {
        return HighWaterMark.lastJobIn(directory);
    }

    /** Moves the files of a damaged embedded database into a folder beside them, and returns that. A sound one stays. */
    public static Optional<Path> setAsideIfDamaged(Path directory, long now) throws IOException {
        try (Database database = connect(directory, "")) {
            database.durability.checkMark();
            return Optional.empty();
        } catch (DamagedDatabase damage) {
            return Optional.of(EmbeddedFiles.setAside(directory, now));
        }
    }

    /** For a restore: makes all that was written durable, and the new high-water mark. */
    public void markHighWater() throws IOException {
        durability.markNow();
    }

    /** Reads all of embedded H2's file, and throws {@link DamagedDatabase} if it is not as it was written. */
    public void checkFiles() {
        try {
            if (embedded) {
                GuardedFile.check(embeddedFile(directory));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        durability.close(() -> {
            source.close();
            reserve.close();
        });
    }

    public void write(Consumer<Handle> change) {
        writeAndGet(handle -> {
            change.accept(handle);
            return true;
        });
    }

    public Jdbi jdbi() {
        return jdbi;
    }

    /** The JDBC URL, password and all. */
    public String address() {
        return source.getJdbcUrl();
    }

    public boolean isEmbedded() {
        return embedded;
    }
}
