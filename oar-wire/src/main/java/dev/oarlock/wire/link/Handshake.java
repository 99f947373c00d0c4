package dev.oarlock.wire.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.ProtocolException;

/**
 * The first exchange on every TLS connection: the caller sends the protocol's version and one message, and is welcomed
 * or refused.
 */
public final class Handshake {
    static final int VERSION = 1;

    private static final String BANNER = "oarlock ";
    private static final int MAX_OPENING_BYTES = 1 << 20;
    private static final Codec<HandshakeReply> ANSWERS = new Codec<>(HandshakeReply.class);

    private Handshake() {}

    public static <T> HandshakeReply ask(TlsConnection connection, Codec<T> codec, T opening) throws IOException {
        connection.buffer((BANNER + VERSION).getBytes(UTF_8));
        connection.write(codec.encode(opening));
        return ANSWERS.decode(connection.read(MAX_OPENING_BYTES));
    }

    /** Reads the caller's first message. A caller of another version is told so, and the call fails. */
    public static <T> T hear(TlsConnection connection, Codec<T> codec) throws IOException {
        String banner = new String(connection.read(64), UTF_8);
        if (!banner.matches(BANNER + "\\d+")) {
            throw new ProtocolException("something that is not Oarlock's protocol");
        }
        byte[] opening = connection.read(MAX_OPENING_BYTES);
        if (!banner.equals(BANNER + VERSION)) {
            String reason = "The caller speaks version " + banner.substring(BANNER.length())
                    + " of the protocol and the host that it called speaks version " + VERSION
                    + ". Install the same release of Oarlock on both.";
            answer(connection, new HandshakeReply.Refused(reason, false));
            throw new IOException(reason);
        }
        return codec.decode(opening);
    }

    public static void answer(TlsConnection connection, HandshakeReply answer) throws IOException {
        if (answer instanceof HandshakeReply.Welcome) {
            connection.admit();
        }
        connection.write(ANSWERS.encode(answer));
    }
}
