package dev.oarlock.server.state;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * Work on a large array that goes an instalment at a time, so that others' commands are served in between: first storing its jobs, and then, if there is an ending, giving it to those that have not started.
 *
 * @param restored as in {@link JobRecord.Standing}
 * @param bytesToStore what the jobs that are still to be stored will take of the heap
 */
@RecordBuilder
public record ArrayTask(
        long specId,
        @ColumnName("user_name") String user,
        long submittedAt,
        boolean held,
        boolean restored,
        int jobsToStore,
        long bytesToStore,
        @Nested @Nullable Ending ending)
        implements ArrayTaskBuilder.With {
    /** How many jobs one decision takes on. That is about 20 ms of work. */
    public static final int INSTALMENT = 250;

    /** The parameters of the instalment whose turn comes when so many jobs are left. They wait in the database. */
    public record Parameters(long specId, int jobsToStore, ParameterLines parameters) {}

    public boolean isDone() {
        return jobsToStore == 0 && ending == null;
    }
}
