package dev.oarlock.core.policy;

import dev.oarlock.core.workload.Job;

/**
 * Which job is served first: the one with the least key, and among equals the earliest. Jobs that differ only in
 * their id and submit time keep their order of arrival, and each is asked for its key when its turn is next. Jobs that
 * an administrator moved to the front come before all others.
 */
@FunctionalInterface
public interface Order {
    Order ARRIVAL = job -> 0;
    Order SHORTEST_WALLTIME = job -> (double) job.walltime();

    double key(Job job);

    /** How much of {@link Pass#usedShare} is added to each key, as it stands when the job's turn comes. */
    default double shareWeight() {
        return 0;
    }

    /** Whether the keys are heeded only among the jobs that {@link Pass#withinShares} allows. */
    default boolean keepsToShares() {
        return false;
    }

    /** This order, with the jobs of those who have used more of the cluster put further back. */
    default Order plusUsedShare(double weight) {
        return new FairOrder(this, weight, keepsToShares());
    }

    /** This order as far as the users' shares allow it, after the jobs that are {@link Pass#overdue}. */
    default Order withinShares() {
        return new FairOrder(this, shareWeight(), true);
    }
}
