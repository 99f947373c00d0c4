package dev.oarlock.wire.shell;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Session;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Listens on this host's loopback, and carries each of the owner's connections to a port of a job's node. */
final class PortForwarder {
    private static final int FIRST_OPEN_PORT = 1024;
    private static final int MOST_CONNECTIONS = 64;
    private static final int CHUNK = 1 << 16;
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(3);

    /** A local port of 0 is any that is free. */
    record Ports(int local, int remote) {
        static Ports parse(String typed) {
            int[] numbers = typed.matches("(\\d{1,5}:)?\\d{1,5}")
                    ? Stream.of(typed.split(":", 2)).mapToInt(Integer::parseInt).toArray()
                    : new int[] {-1};
            Ports ports = new Ports(numbers[0], numbers[numbers.length - 1]);
            if ((ports.local != 0 && ports.local < FIRST_OPEN_PORT)
                    || ports.remote < 1
                    || Math.max(ports.local, ports.remote) > 0xffff) {
                throw Refusal.malformed(
                        "--port takes PORT or LOCAL:PORT, where the port here is from 1024 to 65535, or 0 for any; not "
                                + Excerpt.of(typed));
            }
            return ports;
        }
    }

    private final Session session;
    private final JobShells shells;
    private final Semaphore room = new Semaphore(MOST_CONNECTIONS);
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();

    PortForwarder(Session session, JobShells shells) {
        this.session = session;
        this.shells = shells;
        session.releaseOptions();
    }

    /** Blocks until the caller goes, or the job ends. */
    int run(long id, Ports ports) {
        JobLocation job = shells.find(session.user(), id);
        try (ServerSocket listener = listen(ports.local())) {
            session.onClose(() -> close(listener));
            session.println(
                    "http://localhost:" + listener.getLocalPort() + " leads to port " + ports.remote() + " of job " + id
                            + " on " + job.hosts().get(0) + ", for " + session.user() + " only. Ctrl-C closes it.");
            session.flush();
            listener.setSoTimeout((int) BETWEEN_LOOKS.toMillis());
            while (true) {
                try {
                    admit(listener.accept(), job, ports.remote());
                } catch (SocketTimeoutException e) {
                    job = shells.find(session.user(), id);
                }
            }
        } catch (IOException e) {
            throw new Failure(
                    1,
                    "cannot listen on port " + ports.local() + " of this host: " + e.getMessage()
                            + "; choose another with --port LOCAL:" + ports.remote());
        } finally {
            open.forEach(PortForwarder::close);
        }
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    }

    private void admit(Socket socket, JobLocation job, int port) {
        if (!SocketOwner.isPeer(socket, session.user()) || !room.tryAcquire()) {
            close(socket);
            return;
        }
        open.add(socket);
        Background.run(() -> {
            try (socket;
                    RemoteCommand command =
                            shells.start(job, job.hosts().get(0), RemoteCommand.CommandRequest.toPort(port))) {
                socket.setTcpNoDelay(true);
                Background.run(() -> send(socket, command));
                command.follow((isError, bytes) -> {
                    if (isError) {
                        session.writeError(bytes);
                        session.flush();
                    } else {
                        socket.getOutputStream().write(bytes);
                    }
                });
            } catch (IOException e) {
                // Either end has gone, which the other sees as a closed connection.
            } finally {
                open.remove(socket);
                room.release();
            }
        });
    }

    private static void send(Socket socket, RemoteCommand command) {
        byte[] chunk = new byte[CHUNK];
        try {
            while (true) {
                int length = socket.getInputStream().read(chunk);
                if (!command.input(Arrays.copyOf(chunk, Math.max(0, length)))) {
                    return;
                }
            }
        } catch (IOException e) {
            command.close();
        }
    }

    private static void close(Closeable closeable) {
        try {
            closeable.close();
        } catch (IOException e) {
            // It is closed all the same.
        }
    }
}
