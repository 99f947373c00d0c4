package dev.oarlock.server.state;

/**
 * Something that happened to a node or a queue.
 *
 * @param node 0 if it concerns no node
 * @param state the node's state afterwards, or empty
 */
public record SiteEvent(long id, int node, long time, String type, String state, String description) {}
