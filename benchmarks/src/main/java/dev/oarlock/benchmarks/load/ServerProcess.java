package dev.oarlock.benchmarks.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real {@code oar server}, and what the kernel says of it. */
final class ServerProcess implements AutoCloseable {
    private static final Path BIN = Path.of(System.getProperty("oarlock.bin"));

    private final Path directory;
    private final ProcessBuilder builder;
    private Process process;

    ServerProcess(Path directory, String database, String javaOptions) throws IOException {
        this.directory = directory;
        int port;
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        builder = command(List.of("oar", "server", "--personal", "--port", Integer.toString(port)))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("server.log").toFile()))
                .redirectErrorStream(true);
        builder.environment().put("OAR_DB", database);
        builder.environment().put("OAR_JAVA_OPTIONS", javaOptions);
        process = builder.start();
    }

    /** One of the real commands. */
    ProcessBuilder command(List<String> words) {
        ProcessBuilder command = new ProcessBuilder(BIN.resolve(words.get(0)).toString());
        command.command().addAll(words.subList(1, words.size()));
        command.environment().put("OAR_DIR", directory.toString());
        return command;
    }

    String ask(String... words) {
        return Relay.run(directory, List.of(words));
    }

    Path directory() {
        return directory;
    }

    void awaitAnswer() throws InterruptedException {
        while (true) {
            try {
                ask("oarstat", "-u", "nobody");
                return;
            } catch (UncheckedIOException notYet) {
                if (!process.isAlive()) {
                    throw new IllegalStateException("the server ended; see server.log in " + directory, notYet);
                }
                Thread.sleep(20);
            }
        }
    }

    void killAndStart() throws IOException {
        process.destroyForcibly().onExit().join();
        process = builder.start();
    }

    double cpuSeconds() {
        return process.info().totalCpuDuration().orElseThrow().toMillis() / 1000.0;
    }

    String footprint() throws IOException {
        String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
        long file = directory.resolve("oarlock.mv.db").toFile().length();
        return field(status, "VmRSS") / 1024 + " MB resident, " + field(status, "Threads") + " threads"
                + (file == 0 ? "" : ", a database file of " + (file >> 20) + " MB");
    }

    private static long field(String status, String name) {
        return Long.parseLong(status.replaceFirst("(?s).*\\n" + name + ":\\s*(\\d+).*", "$1"));
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
