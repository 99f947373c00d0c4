package dev.oarlock.server.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.h2.mvstore.MVStoreException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;

/** An open database: embedded H2, or MariaDB. */
public final class Database implements AutoCloseable {
    public static final String VERSION_TABLE = "schema_version";

    /**
     * Without WRITE_DELAY=0 a killed process loses commits. The server closes the database itself, last of all. Pages
     * are small because a commit writes out each one that it touched.
     */
    private static final String H2_OPTIONS =
            ";MODE=MariaDB;DATABASE_TO_LOWER=TRUE;WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE;QUERY_CACHE_SIZE=128;CACHE_SIZE=49152;PAGE_SIZE=4096";

    private static final Pattern PASSWORD = Pattern.compile("(?i)(password\\d?=)[^&;\\s]*");
    private static final Pattern LOOPBACK = Pattern.compile("jdbc:mariadb://(localhost|127\\.0\\.0\\.1|\\[::1])[:/].*");
    private static final int CONNECTIONS = 8;

    private final HikariDataSource source;
    private final Jdbi jdbi;
    private final boolean embedded;
    private final String visitor;

    private Database(HikariDataSource source, boolean embedded, String visitor) {
        this.source = source;
        this.jdbi = ColumnTypes.install(Jdbi.create(source));
        this.embedded = embedded;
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
                    || cause instanceof MVStoreException) {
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
            config.setConnectionInitSql("DO GET_LOCK(CONCAT('" + visitor + " ', CONNECTION_ID()), 0)");
        }
        try {
            return new Database(new HikariDataSource(config), url.isEmpty(), visitor);
        } catch (RuntimeException e) {
            throw unusable(
                    address, e, "check that it is up, that no other server has it, and the URL's user and password");
        }
    }

    public static Path embeddedFile(Path directory) {
        return directory.resolve("oarlock.mv.db");
    }

    /** Refuses a database from a later release, and leaves it untouched. */
    public void migrate() {
        migrateTo("latest");
    }

    public void migrateTo(String version) {
        try {
            flyway(version).migrate();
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
            String file = directory.toAbsolutePath().resolve("oarlock").toString();
            if (file.contains(";")) {
                throw Refusal.malformed("H2 cannot keep a database under a path with a ';'; choose another directory");
            }
            return "jdbc:h2:file:" + file + H2_OPTIONS;
        }
        Settings.databaseUrl(url);
        // The driver demands TLS, which a server on this host rarely has and does not need.
        boolean plain =
                LOOPBACK.matcher(url).matches() && !url.toLowerCase(Locale.ROOT).contains("ssl");
        return plain ? url + (url.contains("?") ? "&" : "?") + "sslMode=disable" : url;
    }

    private static Refusal unusable(String address, RuntimeException cause, String fix) {
        String why = String.valueOf(cause.getMessage()).lines().limit(2).collect(Collectors.joining(" "));
        return Refusal.unavailable(
                hidden("cannot use the database " + address.replace(H2_OPTIONS, "") + ": " + why) + "; " + fix);
    }

    private static String hidden(String text) {
        return PASSWORD.matcher(text).replaceAll("$1***");
    }

    public <T> T read(Function<Handle, T> query) {
        return jdbi.withHandle(query::apply);
    }

    /** One transaction on tables that the controller does not write. A power cut may undo it. */
    public <T> T writeAndGet(Function<Handle, T> change) {
        return jdbi.inTransaction(change::apply);
    }

    public void write(Consumer<Handle> change) {
        writeAndGet(handle -> {
            change.accept(handle);
            return true;
        });
    }

    /** As {@link #write}, but it is on disk when this returns. */
    public <T> T writeDurably(Function<Handle, T> change) {
        return jdbi.withHandle(handle -> {
            T result = handle.inTransaction(change::apply);
            sync(handle);
            return result;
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

    /** Returns when what was committed is on disk. MariaDB sees to that by itself, and H2 only when told. */
    public void sync(Handle handle) {
        if (embedded) {
            handle.execute("CHECKPOINT SYNC");
        }
    }

    @Override
    public void close() {
        source.close();
    }
}
