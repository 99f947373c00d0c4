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

/** A real MariaDB on loopback, started once for all the tests of a JVM. */
public final class MariaDb {
    private static final Path SERVER = Path.of("/usr/sbin/mariadbd");
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static int port;

    private MariaDb() {}

    /** The URL of a new, empty database, for an account with every right. */
    public static String newDatabase() {
        Needs.present(Files.isExecutable(SERVER), "MariaDB (Debian's mariadb-server)");
        String name = "oarlock" + DATABASES.incrementAndGet();
        Jdbi.create(url("")).useHandle(handle -> handle.execute("CREATE DATABASE " + name));
        return url(name);
    }

    private static synchronized String url(String database) {
        if (port == 0) {
            try {
                port = start();
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException("MariaDB did not start", e);
            }
        }
        return url(port, database);
    }

    private static String url(int port, String database) {
        return "jdbc:mariadb://127.0.0.1:" + port + "/" + database + "?user=root&sslMode=disable";
    }

    private static int start() throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("mariadb");
        List<String> common = List.of(
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-log-file-size=16M");
        Process install =
                run(folder, "mariadb-install-db", common, "--auth-root-authentication-method=normal", "--skip-test-db");
        assertThat(install.waitFor()).as("see %s", folder.resolve("log")).isZero();
        int free;
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            free = probe.getLocalPort();
        }
        Process server = run(
                folder,
                SERVER.toString(),
                common,
                "--bind-address=127.0.0.1",
                "--port=" + free,
                "--socket=" + folder.resolve("socket"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.destroyForcibly().onExit().join();
            org.assertj.core.util.Files.delete(folder.toFile());
        }));
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .until(() -> Jdbi.create(url(free, "")).withHandle(handle -> true));
        return free;
    }

    private static Process run(Path folder, String program, List<String> common, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(program));
        command.addAll(common);
        command.addAll(List.of(options));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
                .start();
    }
}
