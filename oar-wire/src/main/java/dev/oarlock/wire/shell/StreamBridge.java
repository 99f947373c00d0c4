package dev.oarlock.wire.shell;

import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Session;
import java.io.EOFException;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Joins a caller's streams, or terminal, to a command inside a job. */
final class StreamBridge {
    /** What ssh exits with when the trouble is its own. */
    static final int EXIT_TROUBLE = 255;

    private static final Pattern TERMINAL_VARIABLE = Pattern.compile("TERM|COLORTERM|LANG|LC_[A-Z]+");

    enum InputMode {
        NONE,
        PIPE,
        /** A pipe if the caller has no terminal. */
        TERMINAL
    }

    private final Session session;
    private final JobShells shells;
    private final CompletableFuture<RemoteCommand> started = new CompletableFuture<>();
    private final CompletableFuture<Void> left = new CompletableFuture<>();
    private final CompletableFuture<Session.TerminalSize> firstWindow = new CompletableFuture<>();
    private volatile Session.@Nullable TerminalSize window;
    private volatile int signal;

    /** The options of the session's command must not be read after this. */
    StreamBridge(Session session, JobShells shells) {
        refuseRetry(session);
        this.session = session;
        this.shells = shells;
        session.releaseOptions();
        session.onClose(this::leave);
    }

    static void refuseRetry(Session session) {
        if (session.invocation().retry()) {
            throw new Failure(EXIT_TROUBLE, "the agent restarted, so the command may or may not have run");
        }
    }

    /** Blocks until the command has ended, and returns its status. */
    int run(JobLocation job, String node, @Nullable String line, RemoteCommand.Purpose purpose, InputMode input) {
        boolean terminal = input == InputMode.TERMINAL && takeTerminal();
        Map<String, String> variables = new TreeMap<>(session.invocation().environment());
        variables
                .keySet()
                .removeIf(name -> !terminal || !TERMINAL_VARIABLE.matcher(name).matches());
        return carry(job, node, new RemoteCommand.CommandRequest(line, purpose, variables, window), input, terminal);
    }

    /** The same for a task. */
    int run(JobLocation job, String node, RemoteCommand.CommandRequest task, InputMode input) {
        boolean terminal = input == InputMode.TERMINAL && takeTerminal();
        return carry(
                job,
                node,
                new RemoteCommand.CommandRequest(null, task.purpose(), task.variables(), window, task.task(), null),
                input,
                terminal);
    }

    private int carry(
            JobLocation job, String node, RemoteCommand.CommandRequest request, InputMode input, boolean terminal) {
        try (RemoteCommand command = shells.start(job, node, request)) {
            started.complete(command);
            if (input == InputMode.NONE) {
                command.input(new byte[0]);
            } else {
                feed(command, terminal);
            }
            int status = command.follow(this::show);
            return signal == 0 ? status : 128 + signal;
        } catch (IOException e) {
            if (signal != 0) {
                return 128 + signal;
            }
            throw new Failure(EXIT_TROUBLE, node + ": " + TlsConnection.describe(e));
        } finally {
            if (terminal) {
                session.restoreTerminal();
            }
        }
    }

    private boolean takeTerminal() {
        session.onSignal(number -> {
            signal = number;
            leave();
        });
        CompletableFuture<Boolean> taken = session.rawTerminal(this::resize)
                .thenCompose(raw -> firstWindow)
                .handle((size, refusal) -> refusal == null);
        CompletableFuture.anyOf(taken, left).join();
        return taken.getNow(false);
    }

    private void resize(Session.TerminalSize size) {
        window = size;
        if (!firstWindow.complete(size)) {
            var unused =
                    started.thenAcceptAsync(command -> command.resize(Objects.requireNonNull(window)), Background::run);
        }
    }

    /** Asks for the next piece only when the command has taken the last. A raw terminal ends only by hanging up. */
    private void feed(RemoteCommand command, boolean terminal) {
        var unused = session.readInput()
                .thenAcceptAsync(
                        bytes -> {
                            if (terminal && bytes.length == 0) {
                                leave();
                            } else if (command.input(bytes)) {
                                feed(command, terminal);
                            }
                        },
                        Background::run);
    }

    private void show(boolean stderr, byte[] bytes) throws EOFException {
        if (stderr) {
            session.writeError(bytes);
        } else {
            session.write(bytes);
        }
        CompletableFuture.anyOf(session.drained(), left).join();
        if (left.isDone()) {
            throw new EOFException();
        }
    }

    private void leave() {
        left.complete(null);
        var unused = started.thenAccept(RemoteCommand::close);
    }
}
