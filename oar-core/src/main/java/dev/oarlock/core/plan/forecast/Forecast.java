package dev.oarlock.core.plan.forecast;

import java.util.SortedMap;

/**
 * The expected start of every waiting job, and the first planned use of every node.
 *
 * @param predictions for every job that waits, is on hold or is reserved, by id
 * @param firstUse for each node with work planned on it, by id, when that begins. A sleeping node is to be woken its
 *     wake-up time before, and an idle one that is not here may sleep
 */
public record Forecast(SortedMap<Long, Prediction> predictions, SortedMap<Integer, Long> firstUse) {}
