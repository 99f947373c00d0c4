package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.sim.trace.Omissions;
import dev.oarlock.sim.trace.Trace;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * The cluster and the jobs that the command line chose, from which each replay starts.
 *
 * @param trace with every job that fits the cluster
 * @param cluster the name of the file that the setup came from, or of the trace
 * @param nodeOmissions what the setup lacks of that file
 * @param coresPerNode present if the cluster is an SWF log's pool of processors
 * @param jobs those of the trace that were chosen: one at least
 */
@RecordBuilder
public record ReplayInput(
        Trace trace,
        String cluster,
        Setup setup,
        Omissions nodeOmissions,
        OptionalInt coresPerNode,
        List<TraceJob> jobs)
        implements ReplayInputBuilder.With {
    /** The mean of the waits that the log records, if it records some above 0. */
    public OptionalDouble recordedMeanWait() {
        OptionalDouble mean = jobs.stream()
                .mapToLong(TraceJob::recordedWait)
                .filter(wait -> wait >= 0)
                .average();
        return mean.orElse(0) > 0 ? mean : OptionalDouble.empty();
    }
}
