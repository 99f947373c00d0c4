package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.plan.result.Cycle;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** When and where each job of a replay ran, by rank. It does not change once the replay is over. */
public final class Schedule {
    /** In bounded slowdown, a run counts for so many seconds at least. */
    public static final int SHORTEST_RUN = 10;

    private final Cluster cluster;
    private final List<TraceJob> jobs;
    private final long[] starts;
    private final long[] ends;
    private final @Nullable Allocation[] allocations;
    private Cycle.@Nullable Fallback firstFallback;
    private long fallbacks;
    private int preemptions;
    private int neverStarted;
    private long end;
    private long copyingSeconds;
    private double copiedBytes;

    Schedule(Cluster cluster, List<TraceJob> jobs) {
        this.cluster = cluster;
        this.jobs = jobs;
        starts = new long[jobs.size()];
        ends = new long[jobs.size()];
        allocations = new Allocation[jobs.size()];
    }

    void started(int rank, long now, Allocation allocation) {
        starts[rank] = now;
        allocations[rank] = allocation;
    }

    void ended(int rank, long now) {
        ends[rank] = now;
    }

    void waitedForInputs(long seconds) {
        copyingSeconds += seconds;
    }

    void copied(double bytes) {
        copiedBytes = bytes;
    }

    void preempted() {
        preemptions++;
    }

    void fellBack(Cycle.Fallback fallback) {
        firstFallback = fallbacks++ == 0 ? fallback : firstFallback;
    }

    /** Jobs that never started have waited until the end, so that a policy gains nothing by leaving one out. */
    void close(long now) {
        end = now;
        neverStarted = 0;
        for (int rank = 0; rank < starts.length; rank++) {
            if (!ran(rank)) {
                starts[rank] = now;
                ends[rank] = now;
                neverStarted++;
            }
        }
    }

    public Cluster cluster() {
        return cluster;
    }

    public int size() {
        return starts.length;
    }

    public TraceJob job(int rank) {
        return jobs.get(rank);
    }

    public boolean ran(int rank) {
        return allocations[rank] != null;
    }

    public long start(int rank) {
        return starts[rank];
    }

    public long end(int rank) {
        return ends[rank];
    }

    public long waited(int rank) {
        return starts[rank] - jobs.get(rank).readyTime();
    }

    /** Wait and run over run, where a run counts for 10 s at least. Never below 1. */
    public double boundedSlowdown(int rank) {
        long run = ends[rank] - starts[rank];
        return Math.max(1, (double) (waited(rank) + run) / Math.max(run, SHORTEST_RUN));
    }

    public Allocation allocation(int rank) {
        return Objects.requireNonNullElse(allocations[rank], Allocation.NONE);
    }

    public Amounts amounts(int rank) {
        return cluster.amountsOf(allocation(rank));
    }

    public List<String> hosts(int rank) {
        return cluster.nodesOf(allocation(rank)).stream().map(Node::name).toList();
    }

    public long firstSubmit() {
        return jobs.isEmpty() ? 0 : jobs.get(0).submitTime();
    }

    public long makespan() {
        return end - firstSubmit();
    }

    public int neverStarted() {
        return neverStarted;
    }

    /** For how long jobs held their resources before they had their inputs, all together. */
    public long copyingSeconds() {
        return copyingSeconds;
    }

    public double copiedBytes() {
        return copiedBytes;
    }

    public int preemptions() {
        return preemptions;
    }

    /** How often a queue was planned with {@code easy} because its own policy failed. */
    public long fallbacks() {
        return fallbacks;
    }

    public Optional<Cycle.Fallback> firstFallback() {
        return Optional.ofNullable(firstFallback);
    }
}
