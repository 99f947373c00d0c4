package dev.oarlock.server.results;

import org.jdbi.v3.core.mapper.reflect.ColumnName;

/** A candidate policy for a queue, compared with the queue's own on so many days of history. */
public record Shadow(@ColumnName("queue_name") String queue, String candidate, int days) {}
