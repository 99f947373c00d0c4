package dev.oarlock.server.state;

import dev.oarlock.core.cluster.Allocation;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One start of a job, and what it was given.
 *
 * @param uuid what agents know it by: random bits, then the job's id
 * @param alternative the index of the request that it got
 * @param parent the container or placeholder job that it lies within, or 0
 * @param front the node that runs a deploy or cosystem job in the place of its own nodes, or 0
 * @param stopAt when a job that is saving its work gets stopped, or 0
 * @param checkpointed whether the timed checkpoint signal has been sent
 * @param peakMemoryMb the highest of any of its nodes, or 0 if unknown
 * @param release null while it holds its resources
 */
public record Run(
        long id,
        UUID uuid,
        int alternative,
        List<Grant> grants,
        long parent,
        int front,
        Timing timing,
        Progress progress,
        long stopAt,
        boolean checkpointed,
        long peakMemoryMb,
        @Nullable Release release) {
    public Run {
        grants = List.copyOf(grants);
    }

    /**
     * A part of one pool. Cores that are not adjacent take a grant for each stretch.
     *
     * @param node 0 for tokens
     * @param firstCore the place of its first core on the socket, from 0
     * @param gpuMemoryMb what goes with a share of a GPU, or 0 if that is in proportion
     */
    public record Grant(int node, int pool, long amount, int firstCore, long gpuMemoryMb) {
        public Grant(int node, int pool, long amount, int firstCore) {
            this(node, pool, amount, firstCore, 0);
        }
    }

    /** When the resources came back, and why. */
    public record Release(long time, Ending.Cause cause) {}

    public static long jobOf(UUID run) {
        return run.getLeastSignificantBits();
    }

    public long job() {
        return jobOf(uuid);
    }

    /** The ids of the nodes whose agents have the run. The command runs on the first. */
    public List<Integer> places() {
        return front == 0 ? nodes() : List.of(front);
    }

    /** The ids of the nodes that it has resources of. */
    public List<Integer> nodes() {
        Set<Integer> nodes = new LinkedHashSet<>();
        for (Grant grant : grants) {
            if (grant.node() != 0) {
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
        return new Allocation(List.copyOf(parts.values()), parent);
    }

    public Run with(Timing changed) {
        return new Run(
                id,
                uuid,
                alternative,
                grants,
                parent,
                front,
                changed,
                progress,
                stopAt,
                checkpointed,
                peakMemoryMb,
                release);
    }

    public Run with(Progress changed) {
        return new Run(
                id,
                uuid,
                alternative,
                grants,
                parent,
                front,
                timing,
                changed,
                stopAt,
                checkpointed,
                peakMemoryMb,
                release);
    }

    public Run with(Release done) {
        return new Run(
                id, uuid, alternative, grants, parent, front, timing, progress, 0, checkpointed, peakMemoryMb, done);
    }

    public Run stoppingAt(long time) {
        return new Run(
                id,
                uuid,
                alternative,
                grants,
                parent,
                front,
                timing,
                progress,
                time,
                checkpointed,
                peakMemoryMb,
                release);
    }

    public Run afterCheckpoint() {
        return new Run(
                id, uuid, alternative, grants, parent, front, timing, progress, stopAt, true, peakMemoryMb, release);
    }

    public Run peaking(long memoryMb) {
        long peak = Math.max(peakMemoryMb, memoryMb);
        return new Run(
                id, uuid, alternative, grants, parent, front, timing, progress, stopAt, checkpointed, peak, release);
    }
}
