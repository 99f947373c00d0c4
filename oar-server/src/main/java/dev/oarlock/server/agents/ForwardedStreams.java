package dev.oarlock.server.agents;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.ForwardedMessage;
import dev.oarlock.wire.link.Link;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.relay.CommandRouter;
import dev.oarlock.wire.relay.RelayService;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** Serves the commands that one agent forwards. However many there are, they share one connection and one thread. */
final class ForwardedStreams {
    private static final int MOST_STREAMS = 50_000;
    private static final int WINDOW_BYTES = 128 << 10;

    private final Link<ForwardedMessage, ForwardedMessage> link;
    private final RelayService commands;
    private final UnaryOperator<String> vouch;
    private final Map<Integer, Stream> streams = new HashMap<>();

    /** The operator gives the name to serve a user under, or throws a {@link Refusal}. */
    ForwardedStreams(TlsConnection connection, RelayService commands, UnaryOperator<String> vouch) {
        this.link = new Link<>(connection, ForwardedMessage.CODEC, ForwardedMessage.CODEC, 4 * MOST_STREAMS);
        this.commands = commands;
        this.vouch = vouch;
    }

    /** Only ever ends by an exception. */
    void serve() throws IOException {
        try (link) {
            while (true) {
                take(link.receive());
            }
        } finally {
            streams.values().forEach(stream -> stream.inlet.closed());
        }
    }

    private void take(ForwardedMessage message) throws ProtocolException {
        Stream stream = streams.get(message.stream());
        if (stream == null) {
            if (message instanceof ForwardedMessage.Open open) {
                open(open);
            }
        } else if (message instanceof ForwardedMessage.Data data) {
            stream.inlet.received(ByteBuffer.wrap(data.bytes()));
        } else if (message instanceof ForwardedMessage.Taken) {
            stream.taken();
        } else if (message instanceof ForwardedMessage.Close) {
            streams.remove(message.stream());
            stream.abandon();
            stream.inlet.closed();
        }
    }

    private void open(ForwardedMessage.Open open) {
        try {
            if (streams.size() >= MOST_STREAMS) {
                throw Refusal.pastLimit("this host is at its limit of " + MOST_STREAMS + " commands at once");
            }
            streams.put(open.stream(), new Stream(open.stream(), vouch.apply(open.user())));
        } catch (Refusal refusal) {
            link.send(ForwardedMessage.Data.of(open.stream(), CommandRouter.refusal(refusal.getMessage())));
            link.send(new ForwardedMessage.Close(open.stream()));
        }
    }

    /** Output waits here until the relay has taken what went before, as it does for a local socket. */
    private final class Stream implements RelayService.Outlet {
        private final int number;
        private final Deque<ByteBuffer> unsent = new ArrayDeque<>();
        private final RelayService.Inlet inlet;
        private CompletableFuture<Void> drained = CompletableFuture.completedFuture(null);
        private boolean waiting;
        private boolean closing;

        Stream(int number, String user) {
            this.number = number;
            this.inlet = commands.open(user, this);
        }

        @Override
        public synchronized void send(byte[] bytes) {
            if (closing) {
                return;
            }
            unsent.add(ByteBuffer.wrap(bytes));
            if (!waiting) {
                drained = new CompletableFuture<>();
                sendWindow();
            }
        }

        private void sendWindow() {
            ByteArrayOutputStream window = new ByteArrayOutputStream();
            while (!unsent.isEmpty() && window.size() < WINDOW_BYTES) {
                ByteBuffer next = unsent.getFirst();
                byte[] piece = new byte[Math.min(next.remaining(), WINDOW_BYTES)];
                next.get(piece);
                window.writeBytes(piece);
                if (!next.hasRemaining()) {
                    unsent.removeFirst();
                }
            }
            waiting = true;
            link.send(ForwardedMessage.Data.of(number, window.toByteArray()));
            if (closing && unsent.isEmpty()) {
                link.send(new ForwardedMessage.Close(number));
            }
        }

        void taken() {
            CompletableFuture<Void> done;
            synchronized (this) {
                waiting = false;
                if (!unsent.isEmpty()) {
                    sendWindow();
                    return;
                }
                done = drained;
            }
            done.complete(null);
        }

        synchronized void abandon() {
            closing = true;
            unsent.clear();
        }

        @Override
        public synchronized CompletableFuture<Void> drained() {
            return closing ? new CompletableFuture<>() : drained;
        }

        @Override
        public synchronized void close() {
            if (!closing && unsent.isEmpty()) {
                link.send(new ForwardedMessage.Close(number));
            }
            closing = true;
        }
    }
}
