package dev.oarlock.wire.shell;

import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.relay.Session;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;

/**
 * The first message to another agent, which asks it to run a command inside one of its jobs. Once it is accepted, each
 * frame starts with one of the letters here.
 */
public record PeerRequest(UUID run, String node, String ticket, RemoteCommand.CommandRequest request) {
    public static final Codec<PeerRequest> CODEC = new Codec<>(PeerRequest.class, "Visit");
    public static final int LONGEST_FRAME = 1 << 17;

    // From the caller.
    /** With no bytes, the end of the input. */
    public static final byte INPUT = 'i';
    /** Rows and columns, in two bytes each. */
    public static final byte WINDOW = 'z';

    /** A signal's number, in one byte. */
    public static final byte SIGNAL = 'g';

    // To the caller.
    public static final byte STDOUT = 'o';
    public static final byte STDERR = 'e';
    /** The status, in one byte. */
    public static final byte EXIT = 'x';

    public static byte[] frame(byte letter, byte... payload) {
        return ByteBuffer.allocate(1 + payload.length).put(letter).put(payload).array();
    }

    public static byte[] size(Session.TerminalSize window) {
        return ByteBuffer.allocate(4)
                .putChar((char) window.rows())
                .putChar((char) window.columns())
                .array();
    }

    /** Passes a caller's frame on. */
    public static void deliver(byte[] frame, RemoteCommand command) throws ProtocolException {
        if (frame.length > 0 && frame[0] == INPUT) {
            command.input(Arrays.copyOfRange(frame, 1, frame.length));
        } else if (frame.length == 5 && frame[0] == WINDOW) {
            ByteBuffer size = ByteBuffer.wrap(frame, 1, 4);
            command.resize(new Session.TerminalSize(size.getChar(), size.getChar()));
        } else if (frame.length == 2 && frame[0] == SIGNAL) {
            command.signal(frame[1]);
        } else {
            throw new ProtocolException("a malformed message");
        }
    }
}
