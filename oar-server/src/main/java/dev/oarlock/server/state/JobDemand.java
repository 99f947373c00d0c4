package dev.oarlock.server.state;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import java.util.List;
import java.util.stream.LongStream;

/**
 * What a job asks of the scheduler.
 *
 * @param alternatives its {@code -l} values, bound and with a walltime each
 * @param filter its {@code -p}, bound
 * @param planned the alternatives with the filter and the licence tokens folded in, which is what gets allocated
 * @param arrayCap how many jobs of its array may run at once, or 0 for any number
 * @param reservedFor the start of an advance reservation, or 0
 */
public record JobDemand(
        String queue,
        List<Request> alternatives,
        Filter filter,
        List<Request> planned,
        JobTypes types,
        List<Dependency> dependencies,
        int arrayCap,
        long reservedFor) {
    public JobDemand {
        alternatives = List.copyOf(alternatives);
        planned = List.copyOf(planned);
        dependencies = List.copyOf(dependencies);
    }

    public JobDemand after(List<Dependency> parents) {
        return new JobDemand(queue, alternatives, filter, planned, types, parents, arrayCap, reservedFor);
    }

    public JobDemand in(String otherQueue, JobTypes otherTypes) {
        return new JobDemand(
                otherQueue, alternatives, filter, planned, otherTypes, dependencies, arrayCap, reservedFor);
    }

    public boolean isReservation() {
        return reservedFor > 0;
    }

    public long shortestWalltime() {
        return alternatives.stream().mapToLong(Request::walltime).min().orElseThrow();
    }

    /** The jobs and arrays whose fate this job's depends on: its parents and its container. */
    List<Long> leaders() {
        return LongStream.concat(dependencies.stream().mapToLong(Dependency::parent), types.inner().stream())
                .boxed()
                .toList();
    }
}
