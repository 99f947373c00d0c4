package dev.oarlock.server.state;

import org.jdbi.v3.core.mapper.reflect.ColumnName;

/**
 * A job that must have ended first.
 *
 * @param wholeArray the parent is an array, all of which must have ended
 * @param needsSuccess it must have exited with 0, or the child fails
 */
public record Dependency(@ColumnName("parent_id") long parent, boolean wholeArray, boolean needsSuccess) {
    public boolean isOn(JobRecord job) {
        return parent == (wholeArray ? job.member().array() : job.id());
    }
}
