package dev.oarlock.server.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdbi.v3.core.Jdbi;

/** A real MariaDB on loopback. Most tests share one, through {@link #newDatabase}. */
public final class MariaDb {
    private static final Path SERVER = Path.of("/usr/sbin/mariadbd");
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static MariaDb shared;

    private final Path folder;
    private final int port;

    /** Installs one in the folder. The caller starts its {@link #server}, and ends it. */
    public MariaDb(Path folder) throws IOException, InterruptedException {
        Needs.present(Files.isExecutable(SERVER), "MariaDB (Debian's mariadb-server)");
        this.folder = folder;
        this.port = freePort();
        Process install = program("mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db")
                .start();
        assertThat(install.waitFor()).as("see %s", folder.resolve("log")).isZero();
    }

    /** The URL of a new, empty database, for an account with every right. */
    public static synchronized String newDatabase() {
        if (shared == null) {
            try {
                shared = startShared();
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException("MariaDB did not start", e);
            }
        }
        return url(shared.port, shared.create());
    }

    private static MariaDb startShared() throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("mariadb");
        MariaDb installed = new MariaDb(folder);
        Process server = installed.server().start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.destroyForcibly().onExit().join();
            org.assertj.core.util.Files.delete(folder.toFile());
        }));
        return installed;
    }

    public ProcessBuilder server() {
        return program(
                SERVER.toString(),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + folder.resolve("socket"));
    }

    /** Waits for the server, and returns the name of a new database. */
    public String create() {
        String name = "oarlock" + DATABASES.incrementAndGet();
        await().atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() ->
                        Jdbi.create(url(port, "")).withHandle(handle -> handle.execute("CREATE DATABASE " + name)) > 0);
        return name;
    }

    public int port() {
        return port;
    }

    public static String url(int port, String database) {
        return "jdbc:mariadb://127.0.0.1:" + port + "/" + database + "?user=root&sslMode=disable";
    }

    public static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }

    private ProcessBuilder program(String name, String... options) {
        List<String> command = new ArrayList<>(List.of(
                name,
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-log-file-size=16M"));
        command.addAll(List.of(options));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()));
    }
}
