package dev.oarlock.wire.shell;

import dev.oarlock.core.agent.Peers;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Dialer;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.relay.Session;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Arrays;

/** A command in a run on another agent's node. The server has no part in it. */
final class CommandThere implements RemoteCommand {
    private final TlsConnection connection;

    private CommandThere(TlsConnection connection) {
        this.connection = connection;
    }

    static CommandThere start(Peers.Peer peer, Visit visit) throws IOException {
        TlsConnection connection = new Dialer(peer.pin()).dial(new Address(peer.host(), peer.port()));
        try {
            if (Handshake.ask(connection, Visit.CODEC, visit) instanceof HandshakeReply.Refused refused) {
                throw new IOException(refused.reason());
            }
            // A link that is cut for a while only holds the command up.
            connection.allowSilence();
            return new CommandThere(connection);
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public boolean input(byte[] bytes) {
        return send(Visit.frame(Visit.INPUT, bytes)) && bytes.length > 0;
    }

    @Override
    public void resize(Session.Window window) {
        send(Visit.frame(Visit.WINDOW, Visit.size(window)));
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
            byte[] frame = connection.read(Visit.LONGEST_FRAME);
            if (frame.length < 2) {
                throw new ProtocolException("a malformed message");
            }
            if (frame[0] == Visit.EXIT) {
                return Byte.toUnsignedInt(frame[1]);
            }
            output.write(frame[0] == Visit.STDERR, Arrays.copyOfRange(frame, 1, frame.length));
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
