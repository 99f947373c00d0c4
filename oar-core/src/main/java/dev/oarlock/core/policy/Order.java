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
}
