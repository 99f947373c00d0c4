package dev.oarlock.wire.link;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for TLS connections and gives each a thread. Whatever goes wrong on one closes that one alone. */
public final class TlsAcceptor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TlsAcceptor.class);
    private static final int BACKLOG = 4096;
    private static final int MAX_CONNECTIONS = 20_000;

    /** A caller that trickles bytes is never silent, so it also has a deadline to be admitted by. */
    private static final Duration ADMISSION = Duration.ofSeconds(30);

    /** Serves one connection, which is closed when it returns. */
    public interface Handler {
        void serve(TlsConnection connection) throws IOException;
    }

    private final ServerSocket listening = new ServerSocket();
    private final TlsIdentity identity;
    private final Set<TlsConnection> open = ConcurrentHashMap.newKeySet();

    /** Binds at once; callers queue until {@link #start}. */
    public TlsAcceptor(InetSocketAddress address, TlsIdentity identity) throws IOException {
        this.identity = identity;
        try {
            listening.setReuseAddress(true);
            listening.bind(address, BACKLOG);
        } catch (IOException e) {
            listening.close();
            throw new BindException(
                    "Cannot listen on " + address.getHostString() + ":" + address.getPort() + ": " + e.getMessage());
        }
    }

    public int port() {
        return listening.getLocalPort();
    }

    public void start(Handler handler) {
        Background.run(() -> {
            while (!listening.isClosed()) {
                try {
                    accept(handler);
                } catch (IOException e) {
                    if (!listening.isClosed()) {
                        LOG.warn("Cannot accept a connection: {}", e.getMessage());
                        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                    }
                }
            }
        });
    }

    private void accept(Handler handler) throws IOException {
        Socket socket = listening.accept();
        try {
            if (open.size() >= MAX_CONNECTIONS) {
                throw new IOException("the limit of " + MAX_CONNECTIONS + " connections is reached");
            }
            TlsConnection connection = new TlsConnection(
                    socket, (SSLSocket) identity.context().getSocketFactory().createSocket(socket, null, true));
            open.add(connection);
            Background.run(() -> serve(connection, handler));
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private void serve(TlsConnection connection, Handler handler) {
        Future<?> deadline = Background.after(ADMISSION, () -> {
            if (!connection.admitted()) {
                connection.close();
            }
        });
        try (connection) {
            if (!listening.isClosed()) {
                handler.serve(connection);
            }
        } catch (IOException e) {
            if (!listening.isClosed()) {
                LOG.warn("Closed the connection from {}: {}", connection.peer(), TlsConnection.describe(e));
            }
        } catch (RuntimeException e) {
            LOG.error("Closed the connection from {}", connection.peer(), e);
        } finally {
            deadline.cancel(false);
            open.remove(connection);
        }
    }

    @Override
    public void close() throws IOException {
        listening.close();
        open.forEach(TlsConnection::close);
    }
}
