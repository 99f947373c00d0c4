package dev.oarlock.server.request;

import java.util.List;
import org.jdbi.v3.core.mapper.reflect.ColumnName;

/**
 * A job that must have got so far before another may start.
 *
 * @param wholeArray the parent's id stands for all of its array, if it is an array's
 */
public record Dependency(@ColumnName("parent_id") long parent, boolean wholeArray, Milestone milestone) {
    /** A child whose parent can no longer reach its milestone fails. */
    public enum Milestone {
        /** It has started, or ended without. */
        START,
        END,
        SUCCESS,
        /** It has ended, and not with status 0. Of an array, all have ended, and one so. */
        FAILURE
    }

    /** On jobs or arrays, whichever the ids name. */
    public static List<Dependency> on(Milestone milestone, List<Long> parents) {
        return parents.stream().map(id -> new Dependency(id, true, milestone)).toList();
    }

    public boolean isOn(long job, long array) {
        return parent == (wholeArray ? array : job);
    }

    public boolean needsSuccess() {
        return milestone == Milestone.SUCCESS;
    }
}
