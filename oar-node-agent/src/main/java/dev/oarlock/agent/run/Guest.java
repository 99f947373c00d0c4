package dev.oarlock.agent.run;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A further command inside a run, with the run's owner, limits and variables. It ends with the run at the latest.
 *
 * <p>The process is a stand-in with the command's streams. If standard input is a terminal, it becomes the command's
 * controlling terminal.
 */
public final class Guest {
    /**
     * What to run.
     *
     * @param line for the owner's shell; null for a login shell
     * @param directory where to start; the owner's home if it is null or cannot be entered
     * @param variables added to the run's own
     */
    public record Request(@Nullable String line, @Nullable String directory, Map<String, String> variables) {}

    private final Process process;

    private Guest(Process process) {
        this.process = process;
    }

    static Guest start(Path supervisor, Path folder, Request request, @Nullable File terminal) throws IOException {
        // Through a file, since arguments are there for every user to read, and in the locale's encoding.
        String name = "guest-" + UUID.randomUUID();
        Plan plan = new Plan().put("line", request.line()).put("directory", request.directory());
        Spool.writePrivate(
                folder.resolve(name), plan.variables(request.variables()).bytes());
        ProcessBuilder standIn = new ProcessBuilder(supervisor.toString(), "enter", folder.toString(), name);
        if (terminal != null) {
            standIn.redirectInput(terminal)
                    .redirectOutput(Redirect.appendTo(terminal))
                    .redirectError(Redirect.appendTo(terminal));
        }
        return new Guest(standIn.start());
    }

    public OutputStream stdin() {
        return process.getOutputStream();
    }

    public InputStream stdout() {
        return process.getInputStream();
    }

    public InputStream stderr() {
        return process.getErrorStream();
    }

    /** The status as a shell gives it. With pipes, call this once both outputs have ended. */
    public CompletableFuture<Integer> status() {
        process.toHandle().destroy();
        return process.onExit().thenApply(Process::exitValue);
    }

    /** Sends SIGHUP to the command's process group, if it has not ended. */
    public void hangUp() {
        process.toHandle().destroyForcibly();
    }
}
