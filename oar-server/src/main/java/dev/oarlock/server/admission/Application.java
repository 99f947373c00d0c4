package dev.oarlock.server.admission;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import java.util.List;

/**
 * A job on its way through admission. Names in it are bound.
 *
 * @param administrator whether the one who asks is an administrator
 * @param queue empty until it is chosen
 * @param alternatives which may lack groups or a walltime until they are admitted
 * @param filter the job's own {@code -p}
 * @param imposed what the site requires of its nodes besides. It is worked out anew if the job is changed
 * @param reservedFor 0 unless it is an advance reservation
 * @param arraySize 0 unless it is an array
 * @param recurrence the one that submits it, {@link #NEW_RECURRENCE} while that is being set up, or else 0
 */
public record Application(
        String user,
        boolean administrator,
        String name,
        String project,
        String queue,
        List<Request> alternatives,
        Filter filter,
        Filter imposed,
        JobTypes types,
        boolean interactive,
        long reservedFor,
        int arraySize,
        long recurrence) {
    public static final long NEW_RECURRENCE = -1;

    public Application in(String otherQueue, JobTypes otherTypes) {
        return changed(project, otherQueue, alternatives, filter, imposed, otherTypes);
    }

    public Application asking(List<Request> requests, Filter condition) {
        return changed(project, queue, requests, condition, imposed, types);
    }

    public Application chargedTo(String otherProject) {
        return changed(otherProject, queue, alternatives, filter, imposed, types);
    }

    /** Only on nodes that also satisfy this. */
    public Application requiring(Filter condition) {
        return changed(project, queue, alternatives, filter, imposed.and(condition), types);
    }

    /** All that admission may change. */
    Application changed(
            String newProject,
            String newQueue,
            List<Request> requests,
            Filter own,
            Filter required,
            JobTypes newTypes) {
        return new Application(
                user,
                administrator,
                name,
                newProject,
                newQueue,
                List.copyOf(requests),
                own,
                required,
                newTypes,
                interactive,
                reservedFor,
                arraySize,
                recurrence);
    }
}
