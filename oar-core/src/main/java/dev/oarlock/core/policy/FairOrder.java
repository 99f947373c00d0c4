package dev.oarlock.core.policy;

import dev.oarlock.core.workload.Job;

/** Another order's keys, with fair share laid over them. */
record FairOrder(Order plain, double shareWeight, boolean keepsToShares) implements Order {
    @Override
    public double key(Job job) {
        return plain.key(job);
    }
}
