package dev.oarlock.server.usage;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.server.config.UsageSettings;
import dev.oarlock.server.state.State;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Decides from the agents' reports which jobs to flag for an idle GPU, and which to end. */
final class IdleWatch {
    /** An agent keeps its reports while the server is away, and the job may have gone back to work since. */
    private static final long OLDEST_REPORT_SECONDS = 120;

    private final UsageSettings settings;
    private final IdleJobs jobs;
    /** For each flagged run, its nodes that have an idle GPU. */
    private final Map<UUID, Map<String, IdleGpu>> flagged = new ConcurrentHashMap<>();

    IdleWatch(UsageSettings settings, IdleJobs jobs) {
        this.settings = settings;
        this.jobs = jobs;
    }

    Optional<IdleGpu> of(UUID run) {
        return flagged.getOrDefault(run, Map.of()).values().stream().max(Comparator.comparingLong(IdleGpu::seconds));
    }

    /** A job is flagged once each time that it falls idle, and is never ended by the report that flags it. */
    void hear(UsageReport report, State state, long now) {
        for (UsageReport.RunUse use : report.runs()) {
            IdleGpu idle = new IdleGpu(
                    use.run(), report.node(), use.idle().gpu(), use.idle().seconds());
            boolean tooLong = settings.flagIdleAfter() > 0 && idle.seconds() >= settings.flagIdleAfter();
            if (!tooLong || !isAccountable(idle, state)) {
                flagged.computeIfPresent(use.run(), (run, nodes) -> {
                    nodes.remove(report.node());
                    return nodes.isEmpty() ? null : nodes;
                });
            } else if (now - report.atMillis() / 1000 <= OLDEST_REPORT_SECONDS) {
                act(idle);
            }
        }
    }

    /** A run whose node was lost never reports its end. */
    void forgetEnded(State state) {
        flagged.keySet().removeIf(run -> IdleJobs.running(run, state).isEmpty());
    }

    private void act(IdleGpu idle) {
        Map<String, IdleGpu> nodes = flagged.computeIfAbsent(idle.run(), run -> new ConcurrentHashMap<>());
        boolean first = nodes.isEmpty();
        boolean seenBefore = nodes.put(idle.node(), idle) != null;
        long end = settings.endIdleAfter();
        if (first) {
            String threat = end == 0 ? "" : "; a job is ended once that is " + Walltime.text(end);
            jobs.flag(idle.run(), idle.text() + threat);
        } else if (seenBefore && end > 0 && idle.seconds() >= end) {
            jobs.end(idle.run(), idle.text());
        }
    }

    /** A node speaks only of its own jobs, and some kinds of job hold GPUs for others to use. */
    private static boolean isAccountable(IdleGpu idle, State state) {
        return IdleJobs.running(idle.run(), state)
                .filter(job -> job.requireRun().nodes().stream()
                        .anyMatch(node -> state.nodes().node(node).name().equals(idle.node())))
                .filter(job -> Stream.of("container", "placeholder", "timesharing", "noop", "deploy", "cosystem")
                        .noneMatch(job.types()::has))
                .isPresent();
    }
}
