package dev.oarlock.core.policy;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.workload.Job;

/**
 * Waiting jobs that differ only in their id, submit time and inputs.
 *
 * @param first the earliest of them
 * @param size the least that each takes
 * @param fitsNow whether {@link Pass#start} would start the first
 */
public record Alike(Job first, int count, Amounts size, boolean fitsNow) {}
