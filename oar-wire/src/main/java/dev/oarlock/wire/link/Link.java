package dev.oarlock.wire.link;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lasting connection between an agent and the server. Typed messages both ways on a connection, with heartbeats.
 * Sending only queues: a peer that stops reading fills its own queue and is dropped, and stalls nobody. A writing
 * thread exists only while there is something to write, and sends all that has gathered in one go.
 */
public final class Link<I, O> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(2);

    private final TlsConnection connection;
    private final Codec<I> incoming;
    private final Codec<O> outgoing;
    private final int queueLimit;
    private final Future<?> heartbeats;
    private List<Supplier<O>> queue = new ArrayList<>();
    private boolean writing;
    private boolean closed;

    public Link(TlsConnection connection, Codec<I> incoming, Codec<O> outgoing, int queueLimit) {
        this.connection = connection;
        this.incoming = incoming;
        this.outgoing = outgoing;
        this.queueLimit = queueLimit;
        this.heartbeats = Background.every(HEARTBEAT, this::startWriting);
    }

    /** Waits for the next message. Fails once the peer is silent for too long, or sends one that cannot be read. */
    public I receive() throws IOException {
        byte[] frame;
        do {
            frame = connection.read();
        } while (frame.length == 0);
        return incoming.decode(frame);
    }

    /** Never blocks. Once the link is closed the message is dropped. */
    public void send(O message) {
        sendLazily(() -> message);
    }

    /** The same for a message that the writing thread makes. If that fails, the link closes. */
    public synchronized void sendLazily(Supplier<O> message) {
        if (closed) {
            return;
        }
        if (queue.size() >= queueLimit) {
            LOG.warn("Dropped {}, which has left {} messages unread", connection.peer(), queue.size());
            close();
            return;
        }
        queue.add(message);
        startWriting();
    }

    /** For a sender that would rather wait than be dropped. */
    public synchronized void awaitFewerThan(int queued) {
        try {
            while (queue.size() >= queued) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void startWriting() {
        if (!writing && !closed) {
            writing = true;
            Background.run(this::write);
        }
    }

    private void write() {
        try {
            do {
                List<Supplier<O>> batch = take();
                if (batch.isEmpty()) {
                    connection.buffer(new byte[0]);
                }
                for (Supplier<O> message : batch) {
                    buffer(message.get());
                }
                connection.flush();
            } while (more());
        } catch (IOException e) {
            close(); // the reader finds out, and says so
        } catch (RuntimeException e) {
            LOG.error("Cannot write to {}", connection.peer(), e);
            close();
        }
    }

    private void buffer(O message) throws IOException {
        byte[] frame = outgoing.encode(message);
        if (frame.length <= TlsConnection.MAX_FRAME_BYTES) {
            connection.buffer(frame);
        } else {
            // Sent, it would break the link again after every reconnection, for all the node's jobs.
            LOG.error(
                    "Left out a {} of {} bytes for {}: the limit is 16 MiB",
                    message.getClass().getSimpleName(),
                    frame.length,
                    connection.peer());
        }
    }

    private synchronized List<Supplier<O>> take() {
        List<Supplier<O>> batch = queue;
        queue = new ArrayList<>();
        notifyAll();
        return batch;
    }

    private synchronized boolean more() {
        writing = !queue.isEmpty();
        return writing;
    }

    @Override
    public synchronized void close() {
        closed = true;
        queue.clear();
        notifyAll();
        heartbeats.cancel(false);
        connection.close();
    }
}
