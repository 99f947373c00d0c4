package dev.oarlock.server.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** An open database with the present schema: embedded H2, or MariaDB. */
public final class Database implements AutoCloseable {
    /** Without WRITE_DELAY=0 a killed process loses commits. The server closes the database itself, last of all. */
    private static final String H2_OPTIONS =
            ";MODE=MariaDB;DATABASE_TO_LOWER=TRUE;WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE;QUERY_CACHE_SIZE=128";

    private static final Pattern PASSWORD = Pattern.compile("(?i)(password\\d?=)[^&;\\s]*");
    private static final Pattern LOOPBACK = Pattern.compile("jdbc:mariadb://(localhost|127\\.0\\.0\\.1|\\[::1])[:/].*");
    private static final int CONNECTIONS = 8;

    private final HikariDataSource source;
    private final Jdbi jdbi;
    private final boolean embedded;

    private Database(HikariDataSource source, boolean embedded) {
        this.source = source;
        this.jdbi = Jdbi.create(source);
        this.embedded = embedded;
    }

    /**
     * Connects and migrates.
     *
     * @param url empty for embedded H2 in the directory
     */
    public static Database open(Path directory, String url) {
        String address = address(directory, url);
        HikariConfig config = new HikariConfig();
        config.setPoolName("database");
        config.setJdbcUrl(address);
        config.setMaximumPoolSize(CONNECTIONS);
        config.setMinimumIdle(2);
        config.setConnectionTimeout(10_000);
        config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        HikariDataSource source;
        try {
            source = new HikariDataSource(config);
        } catch (RuntimeException e) {
            throw unusable(
                    address, e, "check that it is up, that no other server has it, and the URL's user and password");
        }
        try {
            Flyway.configure()
                    .dataSource(source)
                    .locations("classpath:dev/oarlock/migrations")
                    .table("schema_version")
                    .ignoreMigrationPatterns(new String[0])
                    .load()
                    .migrate();
        } catch (FlywayException e) {
            source.close();
            throw unusable(address, e, "it must be empty, or come from this release of Oarlock or an earlier one");
        }
        return new Database(source, address.startsWith("jdbc:h2:"));
    }

    private static String address(Path directory, String url) {
        if (url.isEmpty()) {
            String file = directory.toAbsolutePath().resolve("oarlock").toString();
            if (file.contains(";")) {
                throw Refusal.malformed("H2 cannot keep a database under a path with a ';'; choose another directory");
            }
            return "jdbc:h2:file:" + file + H2_OPTIONS;
        }
        if (!url.startsWith("jdbc:mariadb:")) {
            throw Refusal.malformed("the database " + Excerpt.of(hidden(url)) + " is not a MariaDB URL; write"
                    + " jdbc:mariadb://HOST/DATABASE?user=NAME&password=SECRET, or leave it out for embedded H2");
        }
        // The driver demands TLS, which a server on this host rarely has and does not need.
        boolean plain =
                LOOPBACK.matcher(url).matches() && !url.toLowerCase(Locale.ROOT).contains("ssl");
        return plain ? url + (url.contains("?") ? "&" : "?") + "sslMode=disable" : url;
    }

    private static Refusal unusable(String address, RuntimeException cause, String fix) {
        String why = String.valueOf(cause.getMessage()).lines().limit(2).collect(Collectors.joining(" "));
        return new Refusal(
                Refusal.Kind.UNAVAILABLE,
                hidden("cannot use the database " + address.replace(H2_OPTIONS, "") + ": " + why) + "; " + fix);
    }

    private static String hidden(String text) {
        return PASSWORD.matcher(text).replaceAll("$1***");
    }

    /** For reads, and for tables that the controller does not write. */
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
