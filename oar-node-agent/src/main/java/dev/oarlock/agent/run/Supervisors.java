package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.agent.cgroup.Hierarchies;
import dev.oarlock.wire.link.Background;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The way to the runs' supervisors and back, through the spawner and the spool's pipe. See {@code supervisor.h}. */
final class Supervisors implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisors.class);

    private static final int PIPE_BYTES = 1 << 16;

    /** Called on one thread, with the name of a run's folder. */
    interface Listener {
        void changed(String name);

        /** The run has no supervisor, or no longer. */
        void gone(String name);

        void failed(String name, String error);
    }

    private final Path program;
    private final Path spool;
    private final Hierarchies hierarchies;
    private final FileChannel events;
    private Process spawner;

    Supervisors(Path program, Path spool, Hierarchies hierarchies) throws IOException {
        this.program = program;
        this.spool = spool;
        this.hierarchies = hierarchies;
        this.spawner = startSpawner();
        // As a writer too, it never sees the pipe's end.
        this.events = FileChannel.open(spool.resolve("events"), StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    private Process startSpawner() throws IOException {
        Process process = new ProcessBuilder(program.toString(), "serve", spool.toString())
                .redirectErrorStream(true)
                .start();
        String said = process.inputReader(UTF_8).readLine();
        if (!"ready".equals(said)) {
            throw new IOException(program + " did not start: " + said);
        }
        hierarchies.shelter(process.pid());
        return process;
    }

    void listen(Listener listener) {
        Background.run(() -> {
            // A Reader would wait to fill its buffer. Each line is one atomic write, and this takes all that a pipe
            // holds.
            ByteBuffer lines = ByteBuffer.allocate(PIPE_BYTES);
            try {
                while (events.read(lines.clear()) > 0) {
                    new String(lines.array(), 0, lines.position(), UTF_8)
                            .lines()
                            .distinct()
                            .forEach(line -> deliver(line.split(" ", 3), listener));
                }
            } catch (IOException e) {
                if (events.isOpen()) {
                    LOG.error("Cannot hear from the supervisors, so the ends of jobs will be noticed late", e);
                }
            }
        });
    }

    private static void deliver(String[] words, Listener listener) {
        try {
            switch (words[0]) {
                case "gone" -> listener.gone(words[1]);
                case "failed" -> listener.failed(words[1], words[2]);
                default -> listener.changed(words[1]);
            }
        } catch (RuntimeException e) {
            LOG.error("Cannot handle the event {}", String.join(" ", words), e);
        }
    }

    /** Does nothing if the run has, or ever had, a supervisor. */
    void start(String name, Plan plan) throws IOException {
        request("start", name, plan.bytes());
    }

    /** With no supervisor to take it, the listener hears that it is gone. The empty order tests only that. */
    void order(String name, String order) {
        try {
            request("order", name, order.getBytes(UTF_8));
        } catch (IOException e) {
            LOG.error("Cannot reach the supervisors: {}", e.getMessage());
        }
    }

    private synchronized void request(String verb, String name, byte[] body) throws IOException {
        if (!events.isOpen()) {
            return;
        }
        try {
            write(verb, name, body);
        } catch (IOException e) {
            LOG.warn("The spawner has gone, so another takes its place");
            spawner = startSpawner();
            write(verb, name, body);
        }
    }

    private void write(String verb, String name, byte[] body) throws IOException {
        OutputStream out = spawner.getOutputStream();
        out.write((verb + " " + name + " " + body.length + "\n").getBytes(UTF_8));
        out.write(body);
        out.flush();
    }

    /** The supervisors carry on. */
    @Override
    public synchronized void close() throws IOException {
        events.close();
        spawner.getOutputStream().close();
    }
}
