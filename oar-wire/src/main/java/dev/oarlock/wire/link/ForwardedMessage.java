package dev.oarlock.wire.link;

import java.net.ProtocolException;
import java.util.Base64;

/**
 * The messages by which an agent forwards its users' commands to the server. Many share one connection, each as a
 * stream that the agent numbers.
 */
public sealed interface ForwardedMessage {
    Codec<ForwardedMessage> CODEC = new Codec<>(ForwardedMessage.class);

    int stream();

    /** From the agent, which has the user's name from its kernel. */
    record Open(int stream, String user) implements ForwardedMessage {}

    /** The server sends a stream no more of these until the last is {@link Taken}, so an agent holds little. */
    record Data(int stream, String base64) implements ForwardedMessage {
        public static Data of(int stream, byte[] bytes) {
            return new Data(stream, Base64.getEncoder().encodeToString(bytes));
        }

        public byte[] bytes() throws ProtocolException {
            try {
                return Base64.getDecoder().decode(base64);
            } catch (IllegalArgumentException e) {
                throw new ProtocolException("a malformed Data message");
            }
        }
    }

    record Taken(int stream) implements ForwardedMessage {}

    record Close(int stream) implements ForwardedMessage {}
}
