package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.wire.link.Background;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the runs' supervisors and sends them orders, through one spawner process, and reads their events from a pipe
 * in the spool. A supervisor is the C program that watches one run: see {@code supervisor.h}.
 */
final class SupervisorClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SupervisorClient.class);

    private static final int PIPE_BYTES = 1 << 16;

    /** Called on one thread, with a line of the pipe: the event, the name of a run's folder, and perhaps an error. */
    interface EventHandler {
        void handle(String[] words);
    }

    private final Path program;
    private final Path spool;
    private final CgroupHierarchies hierarchies;
    private final FileChannel events;
    private Process spawner;

    SupervisorClient(Path program, Path spool, CgroupHierarchies hierarchies) throws IOException {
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

    void listen(EventHandler handler) {
        Background.run(() -> {
            // A Reader would wait to fill its buffer. Each line is one atomic write, and this takes a whole pipe.
            ByteBuffer lines = ByteBuffer.allocate(PIPE_BYTES);
            try {
                while (events.read(lines.clear()) > 0) {
                    new String(lines.array(), 0, lines.position(), UTF_8)
                            .lines()
                            .distinct()
                            .forEach(line -> deliver(line, handler));
                }
            } catch (IOException e) {
                if (events.isOpen()) {
                    LOG.error("Cannot hear from the supervisors, so the ends of jobs will be noticed late", e);
                }
            }
        });
    }

    private static void deliver(String line, EventHandler handler) {
        try {
            handler.handle(line.split(" ", 3));
        } catch (RuntimeException e) {
            LOG.error("Cannot handle the event {}", line, e);
        }
    }

    /** Does nothing if the run has, or ever had, a supervisor. */
    void start(String name, SupervisorPlan plan) throws IOException {
        request("start", name, plan.bytes());
    }

    /** With no supervisor to take it, the event "gone" comes back. The empty order tests only that. */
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
