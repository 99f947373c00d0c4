package dev.oarlock.server.view;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job in a list. Null stands for what has not happened yet.
 *
 * @param cores what it has or is expected to get, like the GPUs and the hosts
 */
public record JobSummary(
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

    public static JobSummary of(JobView view, Optional<LikelyStart> likely) {
        JobRecord job = view.job();
        Amounts amounts = view.amounts();
        Ending ending = job.ending();
        boolean started = job.run() != null;
        return new JobSummary(
                job.id(),
                job.member().array(),
                job.member().index(),
                Absence.orEmpty(job.spec().name()),
                job.user(),
                job.spec().project(),
                job.demand().queue(),
                job.state().text(),
                view.reason(),
                job.command(),
                job.demand().alternatives().stream().map(Request::text).toList(),
                job.types().texts(),
                amounts.cores(),
                GpuCounts.of(amounts.gpuThousandths()),
                started ? view.hostNames() : view.plannedHosts(),
                view.plannedWalltime(),
                job.submitTime(),
                started ? null : view.scheduledStart(),
                likely.orElse(null),
                job.startTime(),
                job.stopTime(),
                ending == null ? null : ending.exitStatus());
    }
}
