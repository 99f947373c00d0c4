package dev.oarlock.server.state;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.text.Absence;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.mapper.PropagateNull;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * One start of a job, and what it was given.
 *
 * @param uuid what agents know it by: random bits, then the job's id
 * @param alternative the index of the request that it got
 * @param parent the container or placeholder job that it lies within
 * @param front the node that runs a deploy or cosystem job in the place of its own nodes
 * @param stopAt when a job that is saving its work gets stopped
 * @param checkpointed whether the timed checkpoint signal has been sent, or any to a job that continues
 * @param peakMemoryMb the highest that any of its nodes has reported
 * @param release null while it holds its resources
 */
@RecordBuilder
public record Run(
        long id,
        UUID uuid,
        int alternative,
        List<Grant> grants,
        @Nullable Long parent,
        @Nullable Integer front,
        RunClock timing,
        RunProgress progress,
        @Nullable Long stopAt,
        boolean checkpointed,
        long peakMemoryMb,
        Terms terms,
        @Nullable Release release)
        implements RunBuilder.With {
    public Run {
        grants = List.copyOf(grants);
    }

    /** On what terms it got its resources. */
    public enum Terms {
        ORDINARY,
        /** They are all on nodes of its project, so no quota or budget counts it. */
        OWN_NODES,
        /** As best effort, since its budget was used up. */
        DEMOTED
    }

    /**
     * A part of one pool. Cores that are not adjacent take a grant for each stretch.
     *
     * @param node {@link Nodes#TOKEN_HOLDER} for tokens
     * @param firstCore the place of its first core on the socket, from 0
     * @param gpuMemoryMb what goes with a share of a GPU, or 0 if that is in proportion
     */
    public record Grant(
            @ColumnName("node_id") int node,
            @ColumnName("pool_id") int pool,
            long amount,
            int firstCore,
            long gpuMemoryMb) {}

    /** When the resources came back, and why. */
    public record Release(
            @ColumnName("released_at") long time,
            @PropagateNull @ColumnName("end_cause") Ending.Cause cause) {}

    /** As it is when it gets its resources, before any node has heard of it. */
    public static RunBuilder allocated(long id, UUID uuid, List<Grant> grants, @Nullable Integer front) {
        long nodes = grants.stream()
                .mapToInt(Grant::node)
                .filter(node -> node != Nodes.TOKEN_HOLDER)
                .distinct()
                .count();
        return RunBuilder.builder()
                .id(id)
                .uuid(uuid)
                .grants(grants)
                .front(front)
                .terms(Terms.ORDINARY)
                .progress(RunProgress.unsent(front == null ? (int) nodes : 1));
    }

    public Run at(int place, RunProgress.Step step) {
        return withProgress(progress.with(place, step));
    }

    public static long jobOf(UUID run) {
        return run.getLeastSignificantBits();
    }

    public long job() {
        return jobOf(uuid);
    }

    /** The ids of the nodes whose agents have the run. The command runs on the first. */
    public List<Integer> places() {
        return front == null ? nodes() : List.of(front);
    }

    /** The ids of the nodes that it has resources of. */
    public List<Integer> nodes() {
        Set<Integer> nodes = new LinkedHashSet<>();
        for (Grant grant : grants) {
            if (grant.node() != Nodes.TOKEN_HOLDER) {
                nodes.add(grant.node());
            }
        }
        return List.copyOf(nodes);
    }

    public Allocation allocation() {
        Map<Integer, Allocation.Part> parts = new LinkedHashMap<>();
        for (Grant grant : grants) {
            parts.merge(
                    grant.pool(),
                    new Allocation.Part(grant.pool(), grant.amount(), grant.gpuMemoryMb()),
                    (one, other) -> new Allocation.Part(one.pool(), one.amount() + other.amount()));
        }
        return new Allocation(List.copyOf(parts.values()), Absence.orZero(parent));
    }
}
