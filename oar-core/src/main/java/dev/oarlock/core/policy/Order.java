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

    /** This order, with the jobs of those who have used more of the cluster put further back. */
    default Order plusUsedShare(double weight) {
        Order plain = this;
        return new Order() {
            @Override
            public double key(Job job) {
                return plain.key(job);
            }

            @Override
            public double shareWeight() {
                return weight;
            }
        };
    }
}
