package dev.oarlock.core.agent;

import java.util.List;

/**
 * What lets the agents of one run talk to each other with no server.
 *
 * @param ticket the secret that shows a caller to belong to the run
 */
public record Peers(String ticket, List<Peer> nodes) {
    public Peers {
        nodes = List.copyOf(nodes);
    }

    /**
     * Where a node's agent listens.
     *
     * @param pin the fingerprint of its certificate
     */
    public record Peer(String node, String host, int port, String pin) {}
}
