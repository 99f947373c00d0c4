package dev.oarlock.server.identity;

import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.Optional;

/** The agents that have joined. Secrets only ever get here hashed. Called on the port's threads, and may block. */
public interface Credentials {
    /** For a server that only its own host's agent reaches, with the local token. */
    Credentials NONE = new Credentials() {
        @Override
        public Optional<Credential> find(String secretHash) {
            return Optional.empty();
        }

        @Override
        public Credential join(String tokenHash, String secretHash, String name, List<String> nodes) {
            throw Refusal.forbidden("This server takes no other agents than its own.");
        }
    };

    /** Empty if the secret is unknown or revoked. */
    Optional<Credential> find(String secretHash);

    /**
     * Durably records a new agent.
     *
     * @throws Refusal if the token is not good, or another agent has the name or one of the nodes
     */
    Credential join(String tokenHash, String secretHash, String name, List<String> nodes);

    /** An agent that has joined, and has not been revoked. */
    record JoinedAgent(String name, Trust trust, long joinedAt, List<String> nodes) {}

    /** What an agent may speak for. */
    record Credential(String name, Trust trust, List<String> nodes) {
        public Credential {
            nodes = List.copyOf(nodes);
        }
    }
}
