package dev.oarlock.server.state;

import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a node or a queue.
 *
 * @param node null if it concerns no node
 * @param state the node's state afterwards
 */
public record SiteEvent(
        long id,
        @ColumnName("node_id") @Nullable Integer node,
        @ColumnName("logged_at") long time,
        String type,
        @Nullable String state,
        String description) {}
