package dev.oarlock.core.policy;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.workload.Job;
import java.util.random.RandomGenerator;

/** A job on a node where it fits. It is valid only during the call that it is passed to. */
public interface Choice {
    Job job();

    Node node();

    Amounts capacity();

    /** What is free on the node before the job takes its part. */
    Amounts free();

    /** What the job would take of the node. */
    Amounts taken();

    /** The number of GPUs on the node that no job uses, before the job takes its part. */
    int idleGpusBefore();

    int idleGpusAfter();

    /** When the last job that runs or is planned on the node ends, or the present if there is none. */
    long busyUntil();

    RandomGenerator random();
}
