package dev.oarlock.agent.uplink;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.ForwardedMessage;
import dev.oarlock.wire.link.Link;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.relay.CommandRouter;
import dev.oarlock.wire.relay.RelayService;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes the commands of this host's users on to the server, over a separate connection that is made when the first one
 * comes.
 */
public final class CommandForwarder implements RelayService {
    private static final Logger LOG = LoggerFactory.getLogger(CommandForwarder.class);
    /** Messages of at most 64 KiB each. Past this the relays wait, rather than the agent's memory filling up. */
    private static final int MOST_QUEUED = 64;

    private final Uplink uplink;
    private final AtomicInteger numbers = new AtomicInteger();
    private final Semaphore room = new Semaphore(MOST_QUEUED);
    /** Dials and sends, in order. */
    private final Executor sender = Executors.newSingleThreadExecutor(task -> Background.daemon("forwarder", task));

    private @Nullable SharedLink sharedLink;

    public CommandForwarder(Uplink uplink) {
        this.uplink = uplink;
    }

    @Override
    public Inlet open(String user, Outlet outlet) {
        RelayStream stream = new RelayStream(outlet);
        later(() -> stream.open(user));
        return stream;
    }

    private void later(Runnable task) {
        room.acquireUninterruptibly();
        sender.execute(() -> {
            try {
                task.run();
            } finally {
                room.release();
            }
        });
    }

    private SharedLink sharedLink() throws IOException {
        if (sharedLink == null || sharedLink.lost) {
            SharedLink fresh = new SharedLink(uplink.open(OpeningMessage.Forward::new));
            Background.run(fresh::read);
            sharedLink = fresh;
        }
        return sharedLink;
    }

    private final class RelayStream implements Inlet {
        private final int number = numbers.incrementAndGet();
        private final Outlet outlet;
        private @Nullable SharedLink carrier;

        RelayStream(Outlet outlet) {
            this.outlet = outlet;
        }

        void open(String user) {
            try {
                carrier = sharedLink();
                carrier.add(number, outlet);
                send(new ForwardedMessage.Open(number, user));
            } catch (IOException | Refusal e) {
                outlet.send(CommandRouter.busy("cannot reach the server: " + e.getMessage()));
                outlet.close();
            }
        }

        @Override
        public void received(ByteBuffer bytes) {
            byte[] copy = new byte[bytes.remaining()];
            bytes.get(copy);
            later(() -> send(ForwardedMessage.Data.of(number, copy)));
        }

        @Override
        public void closed() {
            later(() -> {
                if (carrier != null && carrier.outlets.remove(number) != null) {
                    send(new ForwardedMessage.Close(number));
                }
            });
        }

        private void send(ForwardedMessage message) {
            if (carrier != null) {
                carrier.link.awaitFewerThan(MOST_QUEUED);
                carrier.link.send(message);
            }
        }
    }

    /** One connection. When it is lost its relays are dropped, and they try again as they would on the server's host. */
    private static final class SharedLink {
        private final Link<ForwardedMessage, ForwardedMessage> link;
        private final Map<Integer, Outlet> outlets = new ConcurrentHashMap<>();
        private volatile boolean lost;

        SharedLink(TlsConnection connection) throws IOException {
            connection.beImpatient();
            link = new Link<>(connection, ForwardedMessage.CODEC, ForwardedMessage.CODEC, 100_000);
        }

        void add(int number, Outlet outlet) {
            outlets.put(number, outlet);
            if (lost) {
                outlet.close();
            }
        }

        void read() {
            try (link) {
                while (true) {
                    take(link.receive());
                }
            } catch (IOException e) {
                LOG.debug("The connection for commands ended: {}", TlsConnection.describe(e));
            } finally {
                lost = true;
                outlets.values().forEach(Outlet::close);
            }
        }

        private void take(ForwardedMessage message) throws ProtocolException {
            Outlet outlet = outlets.get(message.stream());
            if (outlet != null && message instanceof ForwardedMessage.Data data) {
                outlet.send(data.bytes());
                var unused = outlet.drained().thenRun(() -> link.send(new ForwardedMessage.Taken(data.stream())));
            } else if (outlet != null) {
                outlet.close();
            }
        }
    }
}
