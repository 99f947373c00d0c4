package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.sim.trace.Omissions;
import dev.oarlock.sim.trace.Trace;
import java.util.List;
import java.util.OptionalDouble;

/**
 * What is to be replayed.
 *
 * @param trace with every job that fits the cluster
 * @param cluster the name of the file that the setup came from, or of the trace
 * @param nodeOmissions what the setup lacks of that file
 * @param coresPerNode above 0 if the cluster is an SWF log's pool of processors
 * @param jobs those of the trace that were chosen: one at least
 */
public record ReplayInput(
        Trace trace, String cluster, Setup setup, Omissions nodeOmissions, int coresPerNode, List<TraceJob> jobs) {
    /** The mean of the waits that the log records, if it records some above 0. */
    public OptionalDouble recordedMeanWait() {
        OptionalDouble mean = jobs.stream()
                .mapToLong(TraceJob::recordedWait)
                .filter(wait -> wait >= 0)
                .average();
        return mean.orElse(0) > 0 ? mean : OptionalDouble.empty();
    }
}
