package dev.oarlock.server.results;

import dev.oarlock.core.agent.UsageReport.GpuUse;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/**
 * What a run has used so far, over all its nodes.
 *
 * @param reportedAt when the newest of it was measured
 * @param peakMemoryMb the sum of each node's highest sample; null if it ended before the first
 */
public record RunTotals(
        long reportedAt,
        double cpuSeconds,
        @Nullable Long peakMemoryMb,
        @Nested GpuUse gpu) {}
