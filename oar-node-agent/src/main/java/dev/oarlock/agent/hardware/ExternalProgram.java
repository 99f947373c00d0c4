package dev.oarlock.agent.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.wire.link.Background;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program such as {@code nvidia-smi}, a health check or a prologue, with a time limit. A process that waits in a
 * driver survives SIGKILL, so no second one is started while the first is still there.
 */
public final class ExternalProgram {
    private static final int LONGEST_OUTPUT = 2 << 20;

    /**
     * What one call came to.
     *
     * @param status the exit status, {@link #NOT_STARTED} or {@link #HUNG}
     * @param output stdout and stderr together, or why there is none
     */
    public record Completion(int status, String output) {
        public static final int NOT_STARTED = -1;
        public static final int HUNG = -2;

        public boolean succeeded() {
            return status == 0;
        }

        public String firstLine() {
            return output.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty())
                    .findFirst()
                    .orElse("exit status " + status);
        }
    }

    private final String path;
    private final Duration limit;
    private @Nullable Process last;

    public ExternalProgram(String path, Duration limit) {
        this.path = path;
        this.limit = limit;
    }

    public synchronized Completion run(List<String> arguments, Map<String, String> variables) {
        Completion hung = new Completion(Completion.HUNG, "no answer within " + limit.toSeconds() + " s");
        if (last != null && last.isAlive()) {
            return hung;
        }
        ProcessBuilder builder =
                new ProcessBuilder(path).redirectInput(new File("/dev/null")).redirectErrorStream(true);
        builder.command().addAll(arguments);
        builder.environment().put("LC_ALL", "C");
        builder.environment().putAll(variables);
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            return new Completion(Completion.NOT_STARTED, String.valueOf(e.getMessage()));
        }
        last = process;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        CountDownLatch read = new CountDownLatch(1);
        Background.run(() -> copy(process, output, read));
        try {
            if (process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                // A child that it left behind may hold the pipe open for good.
                var unused = read.await(2, TimeUnit.SECONDS);
                return new Completion(process.exitValue(), output.toString(UTF_8));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        List<ProcessHandle> children = process.descendants().toList();
        process.toHandle().destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
        return hung;
    }

    private static void copy(Process process, ByteArrayOutputStream output, CountDownLatch done) {
        try (InputStream in = process.getInputStream()) {
            IOUtils.copyLarge(in, output, 0, LONGEST_OUTPUT);
            IOUtils.consume(in);
        } catch (IOException e) {
            // The process is gone, and what it wrote so far is its answer.
        } finally {
            done.countDown();
        }
    }
}
