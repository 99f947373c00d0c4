package dev.oarlock.cli.status;

import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** {@code oarstat --since}: where each job ran, how it ended, and how well it used its GPUs. */
final class PastJobsTable {
    private static final int MOST_HOSTS = 3;

    private PastJobsTable() {}

    static CompletableFuture<Integer> print(Session session, List<JobView> jobs, long now) {
        ZoneId zone = session.invocation().zone();
        return Columns.print(
                session,
                List.of("JOB", "NAME", "USER", "STARTED", "DURATION", "HOSTS", "GPUS", "GPU EFFICIENCY", "OUTCOME"),
                jobs.stream().map(job -> row(job, zone, now)),
                "no job has run in that time");
    }

    private static List<Object> row(JobView job, ZoneId zone, long now) {
        Long start = job.startTime();
        List<String> hosts = job.hostNames();
        return List.of(
                job.id(),
                Objects.requireNonNullElse(job.name(), "-"),
                job.user(),
                start == null ? "-" : Dates.text(start, zone),
                Walltime.clock(job.duration(now)),
                hosts.isEmpty()
                        ? "-"
                        : hosts.size() <= MOST_HOSTS
                                ? String.join(",", hosts)
                                : hosts.get(0) + "+" + (hosts.size() - 1),
                start == null ? "-" : GpuCounts.of(job.amounts().gpuThousandths()),
                job.gpus().isEmpty() ? "-" : efficiency(job),
                outcome(job));
    }

    private static String efficiency(JobView job) {
        return job.consumption()
                .flatMap(use -> Optional.ofNullable(use.busyGpus())
                        .map(busy -> Math.round(100 * busy / use.given().gpus()) + "%"))
                .orElse("-");
    }

    private static String outcome(JobView job) {
        return !job.state().isEnded()
                ? job.state().text()
                : job.outcome()
                        .filter(end -> end.exitStatus() != 0)
                        .map(end -> (job.isReplaced() ? "tried again: " : "failed: ") + end.summary())
                        .orElse("succeeded");
    }
}
