package dev.oarlock.server.results;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One use of {@code srun} within a job.
 *
 * @param leg how often the job had been requeued
 * @param gpus each as HOST:INDEX, or none if it sees all the job's
 * @param exitStatus null while it runs, and if its end was never reported
 */
@RecordBuilder
public record JobStep(
        long jobId,
        int leg,
        int step,
        String name,
        int tasks,
        List<String> hosts,
        List<String> gpus,
        long startedAt,
        @Nullable Long stoppedAt,
        @Nullable Integer exitStatus)
        implements JobStepBuilder.With {}
