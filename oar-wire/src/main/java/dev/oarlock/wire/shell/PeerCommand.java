package dev.oarlock.wire.shell;

import dev.oarlock.core.agent.Peers;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsDialer;
import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Arrays;

/**
 * A command that runs inside a job on another node, over a TLS connection to that node's agent. The server has no part
 * in it.
 */
final class PeerCommand implements RemoteCommand {
    private final TlsConnection connection;

    private PeerCommand(TlsConnection connection) {
        this.connection = connection;
    }

    static PeerCommand start(Peers.Peer peer, PeerRequest visit) throws IOException {
        TlsConnection connection = new TlsDialer(peer.pin()).dial(new Address(peer.host(), peer.port()));
        try {
            if (Handshake.ask(connection, PeerRequest.CODEC, visit) instanceof HandshakeReply.Refused refused) {
                throw new IOException(refused.reason());
            }
            // A link that is cut for a while only holds the command up.
            connection.allowSilence();
            return new PeerCommand(connection);
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public boolean input(byte[] bytes) {
        return send(PeerRequest.frame(PeerRequest.INPUT, bytes)) && bytes.length > 0;
    }

    @Override
    public void resize(Session.TerminalSize window) {
        send(PeerRequest.frame(PeerRequest.WINDOW, PeerRequest.size(window)));
    }

    @Override
    public void signal(int number) {
        send(PeerRequest.frame(PeerRequest.SIGNAL, (byte) number));
    }

    private boolean send(byte[] frame) {
        try {
            connection.write(frame);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public int follow(Output output) throws IOException {
        while (true) {
            byte[] frame = connection.read(PeerRequest.LONGEST_FRAME);
            if (frame.length < 2) {
                throw new ProtocolException("a malformed message");
            }
            if (frame[0] == PeerRequest.EXIT) {
                return Byte.toUnsignedInt(frame[1]);
            }
            output.write(frame[0] == PeerRequest.STDERR, Arrays.copyOfRange(frame, 1, frame.length));
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
