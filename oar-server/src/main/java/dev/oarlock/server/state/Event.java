package dev.oarlock.server.state;

import dev.oarlock.core.job.JobState;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * A line of a job's history: a change of state, something else that happened, or both.
 *
 * @param state the state that the job entered, if it did
 * @param type OAR's event type, or null for a change of state that OAR has no event for
 */
@RecordBuilder
public record Event(
        long id,
        @ColumnName("job_id") long job,
        @ColumnName("logged_at") long time,
        @Nullable JobState state,
        @Nullable String type,
        String description)
        implements EventBuilder.With {}
