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
 * @param reservedFor 0 unless it is an advance reservation
 * @param arraySize 0 unless it is an array
 */
public record Application(
        String user,
        boolean administrator,
        String name,
        String project,
        String queue,
        List<Request> alternatives,
        Filter filter,
        JobTypes types,
        boolean interactive,
        long reservedFor,
        int arraySize) {
    public Application in(String otherQueue, JobTypes otherTypes) {
        return new Application(
                user,
                administrator,
                name,
                project,
                otherQueue,
                alternatives,
                filter,
                otherTypes,
                interactive,
                reservedFor,
                arraySize);
    }

    public Application asking(List<Request> requests, Filter condition) {
        return new Application(
                user,
                administrator,
                name,
                project,
                queue,
                requests,
                condition,
                types,
                interactive,
                reservedFor,
                arraySize);
    }
}
