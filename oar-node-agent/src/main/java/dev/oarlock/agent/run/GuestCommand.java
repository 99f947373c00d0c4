package dev.oarlock.agent.run;

import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Session;
import dev.oarlock.wire.shell.PeerRequest;
import dev.oarlock.wire.shell.RemoteCommand;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A command that {@code oarsh} or {@code oarconnect} starts inside a run on this node, with the run's owner, limits and
 * variables. It ends with the run at the latest. The process here is a stand-in with the command's streams: see
 * {@code guest.c} and {@code terminal.c}.
 */
final class GuestCommand implements RemoteCommand {
    private static final int CHUNK = 1 << 16;
    /** The most that the stand-in of a terminal takes in one frame. */
    private static final int KEYS = 4096;

    /** A login shell's profile may set PATH anew, so the commands go back in after it. Any shell can read this line. */
    private static final String SHELL_AFTER_PROFILE =
            "exec /bin/sh -c 'PATH=$OAR_COMMANDS:$PATH; unset OAR_COMMANDS; exec \"$SHELL\"'";

    private final Process process;
    private final boolean terminal;

    private final IntConsumer signals;

    private GuestCommand(Process process, boolean terminal, IntConsumer signals) {
        this.signals = signals;
        this.process = process;
        this.terminal = terminal;
    }

    /** The GPUs are the run's, as CUDA names them. The orders go to its supervisor. */
    static GuestCommand start(
            RunSettings site, Path folder, CommandRequest request, List<String> gpus, Consumer<String> orders)
            throws IOException {
        UUID tag = UUID.randomUUID();
        Session.TerminalSize window = request.terminal();
        boolean holds = request.purpose() == Purpose.HOLDER;
        SupervisorPlan plan = new SupervisorPlan()
                .put("line", Objects.requireNonNullElse(request.line(), SHELL_AFTER_PROFILE))
                .put("home", request.purpose() == Purpose.ERRAND || holds ? 1 : 0)
                .put("main", request.purpose() == Purpose.MAIN || holds ? 1 : 0)
                .put("status", holds ? 1 : 0)
                .put("port", request.port())
                .variables(variables(request, gpus));
        Task task = request.task();
        if (task != null) {
            plan.put("tag", tag).put("directory", task.directory()).put("umask", task.umask());
            plan.put("errno", task.failsWithErrno() ? 1 : 0);
            Objects.requireNonNullElse(task.unset(), List.<String>of()).forEach(name -> plan.put("unset", name));
            task.words().forEach(word -> plan.put("word", word));
        } else if (request.line() == null) {
            plan.put("login", 1)
                    .variables(Map.of("OAR_COMMANDS", site.commands().toString()));
        }
        // Through a file, since arguments are there for every user to read, and in the locale's encoding.
        String name = "guest-" + tag;
        Spool.writePrivate(folder.resolve(name), plan.bytes());
        ProcessBuilder standIn = new ProcessBuilder(site.supervisor().toString(), "enter", folder.toString(), name);
        if (window != null) {
            standIn.command().addAll(List.of(Integer.toString(window.rows()), Integer.toString(window.columns())));
        }
        return new GuestCommand(standIn.start(), window != null, number -> orders.accept("task " + tag + " " + number));
    }

    private static Map<String, String> variables(CommandRequest request, List<String> gpus) {
        Map<String, String> variables = new TreeMap<>(request.variables());
        List<Integer> own = request.task() == null ? null : request.task().gpus();
        if (own != null) {
            variables.put(
                    "CUDA_VISIBLE_DEVICES",
                    IntStream.range(0, gpus.size())
                            .filter(own::contains)
                            .mapToObj(gpus::get)
                            .collect(Collectors.joining(",")));
        }
        return variables;
    }

    @Override
    public synchronized boolean input(byte[] bytes) {
        try {
            OutputStream stdin = process.getOutputStream();
            if (bytes.length == 0) {
                stdin.close();
                return false;
            }
            if (terminal) {
                for (int start = 0; start < bytes.length; start += KEYS) {
                    stdin.write(frame(
                            PeerRequest.INPUT, Arrays.copyOfRange(bytes, start, Math.min(bytes.length, start + KEYS))));
                }
            } else {
                stdin.write(bytes);
            }
            stdin.flush();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void resize(Session.TerminalSize window) {
        if (terminal) {
            synchronized (this) {
                try {
                    process.getOutputStream().write(frame(PeerRequest.WINDOW, PeerRequest.size(window)));
                    process.getOutputStream().flush();
                } catch (IOException e) {
                    // The command has ended, which its output shows.
                }
            }
        }
    }

    @Override
    public void signal(int number) {
        signals.accept(number);
    }

    private static byte[] frame(byte letter, byte[] payload) {
        return ByteBuffer.allocate(3 + payload.length)
                .put(letter)
                .putChar((char) payload.length)
                .put(payload)
                .array();
    }

    @Override
    public int follow(Output output) {
        CompletableFuture<Void> errors =
                CompletableFuture.runAsync(() -> copy(process.getErrorStream(), true, output), Background::run);
        copy(process.getInputStream(), false, output);
        errors.join();
        // The stand-in waits for this before it exits.
        process.toHandle().destroy();
        return process.onExit().join().exitValue();
    }

    private void copy(InputStream from, boolean stderr, Output to) {
        try (from) {
            byte[] chunk = new byte[CHUNK];
            for (int length = from.read(chunk); length > 0; length = from.read(chunk)) {
                to.write(stderr, Arrays.copyOf(chunk, length));
            }
        } catch (IOException e) {
            close();
        }
    }

    /** The supervisor sees the stand-in go, and sends SIGHUP to the command's process group. */
    @Override
    public void close() {
        process.toHandle().destroyForcibly();
    }
}
