package dev.oarlock.server.web;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.JobView;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of a job in the REST API's lists. Null stands for what has not happened yet.
 *
 * @param cores what it has or is expected to get, like the GPUs and the hosts
 */
record JobSummary(
        long id,
        long arrayId,
        int arrayIndex,
        String name,
        String user,
        String project,
        String queue,
        String state,
        @Nullable String reason,
        String command,
        List<String> resources,
        List<String> types,
        long cores,
        Number gpus,
        List<String> hosts,
        long walltime,
        long submittedAt,
        @Nullable Long expectedAt,
        @Nullable LikelyStart likelyStart,
        @Nullable Long startedAt,
        @Nullable Long endedAt,
        @Nullable Integer exitStatus) {

    static JobSummary of(JobView job) {
        return of(job, job.likelyStart());
    }

    static JobSummary of(JobView job, Optional<LikelyStart> likely) {
        Amounts amounts = job.amounts();
        return new JobSummary(
                job.id(),
                job.arrayId(),
                job.arrayIndex(),
                Absence.orEmpty(job.name()),
                job.user(),
                job.project(),
                job.queue(),
                job.state().text(),
                job.reason(),
                job.command(),
                job.alternatives().stream().map(Request::text).toList(),
                job.types().texts(),
                amounts.cores(),
                GpuCounts.of(amounts.gpuThousandths()),
                job.plannedHosts(),
                job.plannedWalltime(),
                job.submitTime(),
                job.hasStarted() ? null : job.scheduledStart(),
                likely.orElse(null),
                job.startTime(),
                job.stopTime(),
                job.outcome().map(JobView.Outcome::exitStatus).orElse(null));
    }
}
