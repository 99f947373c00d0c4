package dev.oarlock.server.state;

import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a node or a queue.
 *
 * @param node null if it concerns no node
 * @param state the node's state afterwards
 */
public record SiteEvent(
        long id,
        @Nullable Integer node,
        long time,
        String type,
        @Nullable String state,
        String description) {}
