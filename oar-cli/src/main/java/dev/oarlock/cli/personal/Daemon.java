package dev.oarlock.cli.personal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.Installation;
import dev.oarlock.core.text.Refusal;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A background process of a personal cluster, known by its pid file. */
final class Daemon {
    private static final int STOP_SECONDS = 30;
    private static final int SHOWN_LOG_LINES = 12;

    private final String name;
    private final Path directory;
    private @Nullable Process started;
    private long logStart;

    Daemon(String name, Path directory) {
        this.name = name;
        this.directory = directory;
    }

    boolean isRunning() {
        return started != null ? started.isAlive() : process().isPresent();
    }

    /** A daemon gets one try: refuses if it was started here, and has ended. */
    boolean needsStart() throws IOException {
        if (started != null && !started.isAlive()) {
            throw failure();
        }
        return !isRunning();
    }

    /** Whether {@link #start} was called here. */
    boolean isOurs() {
        return started != null;
    }

    /** It was started, and never stopped in order. */
    boolean hasPidFile() {
        return Files.exists(file(".pid"));
    }

    /** Runs {@code oar NAME} in a session of its own, so that it outlives the terminal. */
    void start(List<String> arguments, Map<String, String> variables) throws IOException {
        ProcessBuilder builder =
                Installation.commandFor(directory, "oar", name, "--personal", "--dir", directory.toString());
        builder.command().add(0, "setsid");
        builder.command().addAll(arguments);
        Path log = file(".log");
        if (!Files.exists(log)) {
            Files.createFile(log, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
        logStart = Files.size(log);
        builder.directory(directory.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .redirectErrorStream(true);
        builder.environment().putAll(variables);

        builder.environment().put("OAR_DAEMON", identity());
        started = builder.start();
        Files.writeString(file(".pid"), started.pid() + "\n");
    }

    /** Why a daemon that was started here has ended, in its own last words. */
    private Refusal failure() throws IOException {
        List<String> lines;
        try (InputStream log = Files.newInputStream(file(".log"))) {
            log.skipNBytes(logStart);
            lines = new String(log.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.matches("\\s+(at|\\.\\.\\.) .*"))
                    .toList();
        }
        return Refusal.wrongState("the " + name + " did not start. From " + file(".log") + ":\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - SHOWN_LOG_LINES), lines.size())));
    }

    /** Returns once the process has gone. */
    void stop() throws IOException, InterruptedException {
        Optional<ProcessHandle> process = started != null ? Optional.of(started.toHandle()) : process();
        process.ifPresent(ProcessHandle::destroy);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(STOP_SECONDS);
        while (isRunning()) {
            if (System.nanoTime() > deadline) {
                process.ifPresent(ProcessHandle::destroyForcibly);
            }
            Thread.sleep(10);
        }
        Files.deleteIfExists(file(".pid"));
    }

    /** A pid may since have gone to another program, so the process must also say that it is this daemon. */
    private Optional<ProcessHandle> process() {
        try {
            long pid = Long.parseLong(Files.readString(file(".pid")).strip());
            String variables = new String(Files.readAllBytes(Path.of("/proc/" + pid + "/environ")), UTF_8);
            return ("\0" + variables).contains("\0OAR_DAEMON=" + identity() + "\0")
                    ? ProcessHandle.of(pid)
                    : Optional.empty();
        } catch (IOException | NumberFormatException gone) {
            return Optional.empty();
        }
    }

    private String identity() {
        return directory.resolve(name).toString();
    }

    private Path file(String suffix) {
        return directory.resolve(name + suffix);
    }
}
