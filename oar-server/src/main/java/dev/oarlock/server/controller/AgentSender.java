package dev.oarlock.server.controller;

import dev.oarlock.core.agent.ToAgent;
import java.util.function.Supplier;

/** Sends messages to the nodes' agents. */
public interface AgentSender {
    /**
     * Never blocks. Messages to one node arrive in order. With no connection the message is dropped, and the node's
     * next {@code Hello} shows what is missing. A message is made only when its turn comes, so that few large ones are in memory at once.
     */
    void send(String node, Supplier<ToAgent> message);

    default void send(String node, ToAgent message) {
        send(node, () -> message);
    }

    /** Drops every connection, so that each agent comes back with a fresh {@code Hello}. */
    void disconnectAll();
}
