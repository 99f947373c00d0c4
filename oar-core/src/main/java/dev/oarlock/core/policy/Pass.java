package dev.oarlock.core.policy;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.PastRun;
import dev.oarlock.core.workload.Running;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;

/**
 * One queue's turn in a cycle. The policy sees only jobs that may start, and what queues of higher priority and
 * reservations have left. Dependencies, quotas, preemption and the shape of requests are seen to for it.
 *
 * <p>A plugin may wrap a pass to hand it to another policy, so a method that is added here needs a default.
 */
public interface Pass {
    long now();

    Cluster cluster();

    /** The same numbers for the same seed, time and queue. */
    RandomGenerator random();

    /** The placement that the queue names, if it names one. */
    Optional<Placement> queuePlacement();

    /** Goes through the waiting jobs in an order, and starts those that fit where the queue's placement likes. */
    void schedule(Order order, Backfilling backfilling);

    /** The same, with a placement of the policy's own. */
    void schedule(Order order, Backfilling backfilling, Placement placement);

    /** The jobs that have been neither started nor reserved for in this pass, by rank. It costs O(jobs). */
    List<Job> waiting();

    /** The same jobs, with those that are alike taken together, so that a long array costs no more than one job. */
    List<Alike> waitingAlike();

    /** False once no call can change what starts now, in any queue, or what is forecast. A policy may then return. */
    boolean matters();

    /** The jobs of all queues that held resources when the cycle began, by id. */
    List<Running> running();

    /**
     * Starts a job if it fits now, delays nothing that was reserved and is within its quotas. It is also true of a job
     * that fits, and leaves the pass to wait briefly for a node that has its inputs.
     */
    boolean start(Job job);

    boolean start(Job job, Placement placement);

    /** Whether {@link #start} would succeed. */
    boolean fitsNow(Job job);

    /**
     * Sets resources aside for a job at its earliest time, so that no job started after this call delays it. False if
     * the job is best effort, can never meet its deadline, or is over a quota, in which it then keeps its place.
     */
    boolean reserve(Job job);

    /** When a job could start at the earliest, given what is planned so far. Empty if it needs nodes that are down. */
    OptionalLong earliestStart(Job job);

    /** Starts a job on pools of the policy's own choosing. If they are not right, the queue falls back to easy. */
    void propose(Job job, int alternative, Allocation allocation);

    /** The least that a job takes, on the hosts that suit it. */
    Amounts size(Job job);

    /** The cores and GPUs that no job has at present, on the nodes that are up. Memory is not counted. */
    Amounts free();

    /** A user's last few jobs to end, the latest first. */
    List<PastRun> recentRuns(String user);

    /**
     * From 0 to about 1: the part of the cluster's recent use that went to a job's user and project, with all use
     * divided by its weights. It rises within the pass as their jobs are started or reserved for.
     */
    double usedShare(Job job);

    /**
     * The waiting jobs that the starvation guard puts first, by rank: at most one for each user, and none for a user
     * who has had one in this pass. A policy that picks jobs one by one starts each, or reserves for it.
     */
    default List<Job> overdue() {
        return List.of();
    }

    /**
     * Those of the choices that may be served next without passing over a much lighter user, or crowding a wider job
     * out of a quota. It keeps one at least.
     */
    default List<Alike> withinShares(List<Alike> choices) {
        return choices;
    }

    FairShare fairShare();
}
