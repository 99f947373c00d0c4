package dev.oarlock.core.plan.forecast;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.plan.result.Reason;
import java.util.OptionalLong;

/**
 * When and where a waiting job is expected to run, if every job uses its whole walltime.
 *
 * @param start empty if that cannot be told, in which case the allocation is empty too
 */
public record Prediction(long job, Reason reason, OptionalLong start, int alternative, Allocation allocation) {}
