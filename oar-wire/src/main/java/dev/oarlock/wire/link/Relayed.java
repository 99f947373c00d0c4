package dev.oarlock.wire.link;

import java.net.ProtocolException;
import java.util.Base64;

/** The streams of many relays on one connection, between an agent and the server. The agent numbers them. */
public sealed interface Relayed {
    Codec<Relayed> CODEC = new Codec<>(Relayed.class);

    int stream();

    /** From the agent, which has the user's name from its kernel. */
    record Open(int stream, String user) implements Relayed {}

    /** The server sends a stream no more of these until the last is {@link Taken}, so an agent holds little. */
    record Data(int stream, String base64) implements Relayed {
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

    record Taken(int stream) implements Relayed {}

    record Close(int stream) implements Relayed {}
}
