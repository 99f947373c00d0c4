package dev.oarlock.server.state;

import dev.oarlock.core.agent.JobVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.JobRequest;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * A job or a reservation that is submitted again and again.
 *
 * @param zone in which the cron expression is read
 * @param request as it was typed, so that each occurrence meets the rules of its day, and which only its owner may see
 */
@RecordBuilder
public record Recurrence(
        long id,
        @ColumnName("user_name") String user,
        String cron,
        @ColumnName("time_zone") ZoneId zone,
        boolean reserves,
        @ColumnName("template") JobRequest request,
        @Nested Bookkeeping progress)
        implements RecurrenceBuilder.With {
    /**
     * How far it has come.
     *
     * @param doneUntil every occurrence up to this time has been submitted or left out
     * @param jobs the first job of its latest occurrence, last, and of those that were unfinished then
     * @param problem why an occurrence was last left out
     */
    public record Bookkeeping(
            long doneUntil,
            @ColumnName("job_ids") List<Long> jobs,
            @Nullable String problem) {
        public Bookkeeping {
            jobs = List.copyOf(jobs);
            problem = Absence.unlessEmpty(problem);
        }
    }

    /** The key answered the command that set the recurrence up, and is no occurrence's own. */
    public JobRequest occurrence(long time) {
        Map<String, String> variables = new HashMap<>(request.variables());
        // Release 1.0.0 stored these, and they never reached the job.
        variables.keySet().removeIf(JobVariables::isReserved);
        return request.withReservedFor(reserves ? time : null).withKey(null).withVariables(variables);
    }
}
