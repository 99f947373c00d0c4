package dev.oarlock.server.controller;

import dev.oarlock.core.agent.ToAgent;

/** Sends messages to the nodes' agents. */
public interface AgentSender {
    /**
     * Never blocks. Messages to one node arrive in order. With no connection the message is dropped, and the node's
     * next {@code Hello} shows what is missing.
     */
    void send(String node, ToAgent message);

    /** Drops every connection, so that each agent comes back with a fresh {@code Hello}. */
    void disconnectAll();
}
