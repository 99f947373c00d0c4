package dev.oarlock.server.store;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.JobRecord;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One page of jobs, by id. An empty text, like an array of 0, selects any. */
public record JobPage(
        Set<JobState> states, String user, String project, String queue, long array, long after, int limit) {

    public boolean wantsEndedJobs() {
        return states.stream().anyMatch(JobState::isEnded);
    }

    public boolean matches(JobRecord job) {
        return job.id() > after
                && states.contains(job.state())
                && (array == 0 || job.member().array() == array)
                && (user.isEmpty() || job.user().equals(user))
                && (project.isEmpty() || job.spec().project().equals(project))
                && (queue.isEmpty() || job.demand().queue().equals(queue));
    }

    /** The same on the table of jobs. What takes the place of its question marks is added to the list. */
    String condition(List<Object> values) {
        StringBuilder sql = new StringBuilder("id > " + after + (array == 0 ? "" : " AND array_id = " + array));
        sql.append(states.stream().map(JobState::text).collect(Collectors.joining("', '", " AND state IN ('", "')")));
        new TreeMap<>(Map.of("user_name", user, "project", project, "queue_name", queue)).forEach((column, value) -> {
            if (!value.isEmpty()) {
                sql.append(" AND (SELECT s.").append(column).append(" FROM spec s WHERE s.id = job.spec_id) = ?");
                values.add(value);
            }
        });
        return sql + " ORDER BY id LIMIT " + limit;
    }
}
