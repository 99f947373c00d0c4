package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.wire.link.Background;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Unix socket that relays connect to. One thread moves the bytes of all of them, and never waits for one.
 *
 * <p>The file outlives this object: a socket on which nobody listens tells a relay that the server is restarting.
 */
public final class RelaySocket implements AutoCloseable {
    public static final String SERVER = "server.sock";
    public static final String AGENT = "agent.sock";

    private static final Logger LOG = LoggerFactory.getLogger(RelaySocket.class);
    private static final int LONGEST_ADDRESS = 100;
    private static final int BACKLOG = 4096;

    private final ServerSocketChannel listener;
    private final Selector selector;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 16);
    private volatile boolean closing;

    private RelaySocket(ServerSocketChannel listener) throws IOException {
        this.listener = listener;
        this.selector = Selector.open();
    }

    /** Replaces whatever is at the path, for every local user. Relays queue up until {@link #serve} is called. */
    public static RelaySocket bind(Path path) throws IOException {
        Path fresh = path.toAbsolutePath().resolveSibling(path.getFileName() + ".new");
        Files.deleteIfExists(fresh);
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        if (fresh.toString().getBytes(UTF_8).length <= LONGEST_ADDRESS) {
            listener.bind(UnixDomainSocketAddress.of(fresh), BACKLOG);
        } else {
            bindThroughLink(listener, fresh);
        }
        Files.setPosixFilePermissions(fresh, PosixFilePermissions.fromString("rw-rw-rw-"));
        // A rename leaves no instant at which a waiting relay finds no socket, and gives up.
        Files.move(fresh, path, StandardCopyOption.ATOMIC_MOVE);
        return new RelaySocket(listener);
    }

    private static void bindThroughLink(ServerSocketChannel listener, Path path) throws IOException {
        Path folder = Files.createTempDirectory("oar");
        Path link = Files.createSymbolicLink(folder.resolve("d"), path.getParent());
        try {
            listener.bind(UnixDomainSocketAddress.of(link.resolve(path.getFileName())), BACKLOG);
        } finally {
            Files.delete(link);
            Files.delete(folder);
        }
    }

    public void serve(RelayService service) throws IOException {
        listener.configureBlocking(false);
        listener.register(selector, SelectionKey.OP_ACCEPT);
        Background.daemon("relay-socket", () -> run(service)).start();
    }

    private void run(RelayService service) {
        try (selector) {
            while (!closing) {
                selector.select(key -> {
                    if (key.attachment() instanceof RelayConnection connection) {
                        connection.ready(buffer);
                    } else {
                        accept(service);
                    }
                });
            }
            for (SelectionKey key : selector.keys()) {
                if (key.attachment() instanceof RelayConnection connection) {
                    connection.abort();
                }
            }
        } catch (IOException e) {
            LOG.error("The command socket failed", e);
        }
    }

    private void accept(RelayService service) {
        try {
            SocketChannel channel = listener.accept();
            if (channel != null) {
                adopt(channel, service);
            }
        } catch (IOException e) {
            if (!closing) {
                // Most likely no file descriptor is left, and trying again at once would only spin.
                LOG.warn("Cannot accept a command: {}", e.toString());
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        }
    }

    private void adopt(SocketChannel channel, RelayService service) throws IOException {
        try {
            String user =
                    channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
            channel.configureBlocking(false);
            SelectionKey key = channel.register(selector, SelectionKey.OP_READ);
            key.attach(new RelayConnection(channel, key, outlet -> service.open(user, outlet)));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Drops every connection. The relays that can will try again. */
    @Override
    public void close() throws IOException {
        closing = true;
        listener.close();
        selector.wakeup();
    }
}
