package dev.oarlock.server.state;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.Dependency;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a job asks of the scheduler.
 *
 * @param alternatives its {@code -l} values, bound and with a walltime each
 * @param filter its {@code -p}, bound
 * @param planned the alternatives with the filter and the licence tokens folded in, which is what gets allocated. One that could mix models of GPU stands in both lists once for each model
 * @param arrayCap how many jobs of its array may run at once
 * @param reservedFor the start of an advance reservation
 *
 */
@RecordBuilder
public record JobDemand(
        String queue,
        List<Request> alternatives,
        Filter filter,
        List<Request> planned,
        JobTypes types,
        List<Dependency> dependencies,
        @Nullable Integer arrayCap,
        @Nullable Long reservedFor)
        implements JobDemandBuilder.With {
    public JobDemand {
        alternatives = List.copyOf(alternatives);
        planned = List.copyOf(planned);
        dependencies = List.copyOf(dependencies);
        arrayCap = Absence.unlessZero(arrayCap);
    }

    public boolean isReservation() {
        return reservedFor != null;
    }

    public long reservedStart() {
        return Objects.requireNonNull(reservedFor, "the job is no reservation");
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
