package dev.oarlock.wire.link;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first message that an agent sends on a connection to the server, which says what the connection is for. */
public sealed interface OpeningMessage {
    /**
     * Opens the agent's lasting link.
     *
     * @param secret the agent's own, which it made itself, so that a join can be repeated if its answer is lost
     * @param joinSecret the token's, until the server has once accepted the agent
     * @param epoch the highest that the agent has seen a leader hold
     * @param endpoint where other agents reach it, if they can
     */
    record Greeting(
            String name,
            List<String> nodes,
            String secret,
            @Nullable String joinSecret,
            long clockMillis,
            long epoch,
            @Nullable Endpoint endpoint)
            implements OpeningMessage {
        public Greeting {
            nodes = List.copyOf(nodes);
        }
    }

    /** Opens a connection for {@link ForwardedMessage} commands. */
    record Forward(String secret) implements OpeningMessage {}

    /** Asks for the {@link JobLocation} of a user's job, which follow the answer. */
    record Locate(String secret, String user, long job) implements OpeningMessage {}

    /** Asks only whether the agent would be let in, and leaves its lasting link alone. */
    record Probe(String secret, long clockMillis) implements OpeningMessage {}

    /** An agent's own port, and the pin of its certificate. */
    record Endpoint(Address address, String pin) {}
}
