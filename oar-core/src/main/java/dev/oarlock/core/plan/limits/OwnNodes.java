package dev.oarlock.core.plan.limits;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.shape.HostFilters;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Job;
import org.jspecify.annotations.Nullable;

/** The nodes that a project owns, on which no quota or budget binds its jobs. */
public final class OwnNodes {
    private OwnNodes() {}

    /** The shape on those of the job's project, or null if the ones in service cannot hold it. */
    public static @Nullable Shape shape(Cluster cluster, Job job, Shape shape) {
        if (cluster.owners().isEmpty()
                || job.bestEffort()
                || job.sharing().needsContainer()
                || !cluster.owners().contains(Spelling.key(job.project()))
                || !shape.isOfFixedSize()) {
            return null;
        }
        Shape own = shape.where(HostFilters.ownedBy(job.project()));
        return own.isInService(cluster) ? own : null;
    }
}
