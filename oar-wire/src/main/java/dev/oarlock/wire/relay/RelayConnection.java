package dev.oarlock.wire.relay;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The server's end of one relay's socket. A sender writes what fits at once, and leaves the rest to the selector's
 * thread.
 */
final class RelayConnection implements RelayService.Outlet {
    private static final Logger LOG = LoggerFactory.getLogger(RelayConnection.class);

    private final SocketChannel channel;
    private final SelectionKey key;
    private final RelayService.Inlet inlet;
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private CompletableFuture<Void> drained = CompletableFuture.completedFuture(null);
    private boolean closing;

    RelayConnection(SocketChannel channel, SelectionKey key, Function<RelayService.Outlet, RelayService.Inlet> open) {
        this.channel = channel;
        this.key = key;
        this.inlet = open.apply(this);
    }

    /** Runs on the selector's thread. */
    void ready(ByteBuffer buffer) {
        try {
            if (key.isWritable()) {
                resumeWriting();
            }
            if (key.isReadable()) {
                if (channel.read(buffer.clear()) < 0) {
                    abort();
                } else {
                    inlet.received(buffer.flip());
                }
            }
        } catch (IOException | CancelledKeyException e) {
            abort();
        } catch (RuntimeException e) {
            LOG.error("A command's connection failed", e);
            abort();
        }
    }

    void abort() {
        synchronized (this) {
            closing = true;
            unsent.clear();
        }
        try {
            channel.close();
        } catch (IOException e) {
            LOG.debug("Cannot close a command's connection", e);
        }
        inlet.closed();
    }

    @Override
    public synchronized void send(byte[] bytes) {
        if (closing) {
            return;
        }
        unsent.add(ByteBuffer.wrap(bytes));
        if (unsent.size() > 1) {
            return;
        }
        try {
            if (!write()) {
                drained = new CompletableFuture<>();
                key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
                key.selector().wakeup();
            }
        } catch (IOException | CancelledKeyException e) {
            // The relay is gone, which the selector's thread learns by reading.
            drained = new CompletableFuture<>();
            closing = true;
        }
    }

    @Override
    public synchronized CompletableFuture<Void> drained() {
        return closing ? new CompletableFuture<>() : drained;
    }

    @Override
    public synchronized void close() {
        closing = true;
        if (unsent.isEmpty()) {
            endOutput();
        }
    }

    private void resumeWriting() throws IOException {
        CompletableFuture<Void> waiting;
        synchronized (this) {
            if (!write()) {
                return;
            }
            key.interestOps(SelectionKey.OP_READ);
            if (closing) {
                endOutput();
            }
            waiting = drained;
        }
        waiting.complete(null);
    }

    /** Whether everything has left. */
    private boolean write() throws IOException {
        for (ByteBuffer next = unsent.peek(); next != null; next = unsent.peek()) {
            channel.write(next);
            if (next.hasRemaining()) {
                return false;
            }
            unsent.remove();
        }
        return true;
    }

    /** The relay answers by closing its end, and the selector's thread then closes ours. */
    private void endOutput() {
        try {
            channel.shutdownOutput();
        } catch (IOException e) {
            LOG.debug("The relay left first", e);
        }
    }
}
