package dev.oarlock.agent.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.agent.run.NodeRun;
import dev.oarlock.agent.run.NodeRuns;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.link.Secrets;
import dev.oarlock.wire.link.TlsAcceptor;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsIdentity;
import dev.oarlock.wire.shell.PeerRequest;
import dev.oarlock.wire.shell.RemoteCommand;
import java.io.EOFException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The TLS port on which other agents ask to run a command inside one of this agent's runs. The run's ticket, a secret
 * that its nodes share, is all that lets them in.
 */
public final class PeerPort implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PeerPort.class);

    private final Address address;
    private final TlsIdentity identity;
    private final TlsAcceptor acceptor;
    private final NodeRuns runs;

    /** With port 0 it takes the port that it had last, since running jobs know that one, or else any that is free. */
    public PeerPort(Path directory, Address address, NodeRuns runs) throws IOException {
        this.address = address;
        this.runs = runs;
        identity = TlsIdentity.open(directory.resolve("agent-key.p12"));
        Path lastPort = directory.resolve("agent-port");
        acceptor = listen(lastPort);
        Secrets.save(lastPort, (acceptor.port() + "\n").getBytes(UTF_8));
        acceptor.start(this::serve);
    }

    private TlsAcceptor listen(Path lastPort) throws IOException {
        if (address.port() == 0 && Files.exists(lastPort)) {
            try {
                int port = Integer.parseInt(Files.readString(lastPort).strip());
                return new TlsAcceptor(new InetSocketAddress(address.host(), port), identity);
            } catch (BindException | IllegalArgumentException e) {
                LOG.warn("{}. Jobs that run already cannot oarsh to this host.", e.getMessage());
            }
        }
        return new TlsAcceptor(address.resolve(), identity);
    }

    /** Listening on every address, it names the one that reaches the server, or on the server's own host its name. */
    public OpeningMessage.Endpoint endpoint(InetAddress towardsServer, String hostName) {
        String host = address.host();
        if (address.resolve().getAddress().isAnyLocalAddress()) {
            host = towardsServer.isLoopbackAddress() ? hostName : towardsServer.getHostAddress();
        }
        return new OpeningMessage.Endpoint(new Address(host, acceptor.port()), identity.pin());
    }

    private void serve(TlsConnection connection) throws IOException {
        PeerRequest visit = Handshake.hear(connection, PeerRequest.CODEC);
        Optional<NodeRun> run = runs.live(visit.run(), visit.node())
                .filter(found -> !visit.ticket().isEmpty()
                        && Secrets.equal(visit.ticket(), found.peers().ticket()));
        if (run.isEmpty()) {
            LOG.warn("Refused {}, which has no ticket for a job that runs here", connection.peer());
            Handshake.answer(connection, new HandshakeReply.Refused("the job does not run there, or no longer", true));
            return;
        }
        try (RemoteCommand command = run.get().enter(visit.request())) {
            Handshake.answer(connection, new HandshakeReply.Welcome(0));
            connection.allowSilence();
            Background.run(() -> answer(connection, command));
            // The caller closes first. Closing with its input unread would reset the connection, and lose the status.
            while (true) {
                PeerRequest.deliver(connection.read(PeerRequest.LONGEST_FRAME), command);
            }
        } catch (EOFException | SocketException | SSLException e) {
            LOG.debug("A visit from {} ended: {}", connection.peer(), e.toString());
        }
    }

    private static void answer(TlsConnection connection, RemoteCommand command) {
        try {
            int status = command.follow((stderr, bytes) ->
                    connection.write(PeerRequest.frame(stderr ? PeerRequest.STDERR : PeerRequest.STDOUT, bytes)));
            connection.write(PeerRequest.frame(PeerRequest.EXIT, (byte) status));
        } catch (IOException e) {
            connection.close();
        }
    }

    @Override
    public void close() throws IOException {
        acceptor.close();
    }
}
