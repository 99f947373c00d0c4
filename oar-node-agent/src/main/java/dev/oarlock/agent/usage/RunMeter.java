package dev.oarlock.agent.usage;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.agent.UsageReport.Idle;
import dev.oarlock.core.agent.UsageReport.RunUse;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Adds up one run's samples between two reports. */
final class RunMeter {
    private static final long LONGEST_LAUNCH_SECONDS = 10;

    /** What a run's processes had used at one moment. Reading it may mean a walk through {@code /proc}. */
    record Reading(MeteredRun run, long cpuMillis, long memoryMb) {
        static Reading of(MeteredRun run) {
            return new Reading(run, run.cpuMillis(), run.memoryBytes() >> 20);
        }
    }

    private final UUID run;
    private final Map<Integer, Double> idleSeconds = new TreeMap<>();
    private long sampledAtMillis;
    private long cpuMillis;
    /** A run that an earlier agent started comes with CPU time, which is spread over its whole life. */
    private long unwatchedSeconds;

    private double seconds;
    private double periodCpuMillis;
    private long memoryMb;
    private GpuUse gpus = GpuUse.NONE;

    RunMeter(RunSpec spec, long nowMillis) {
        run = spec.run();
        sampledAtMillis = nowMillis;
        unwatchedSeconds = Math.max(0, nowMillis / 1000 - spec.decidedAt() - LONGEST_LAUNCH_SECONDS);
    }

    void sample(Reading reading, GpuReadings readings, long nowMillis) {
        MeteredRun metered = reading.run();
        double elapsed = Math.max(0, nowMillis - sampledAtMillis) / 1000.0;
        sampledAtMillis = nowMillis;
        seconds += elapsed;
        long more = Math.max(0, reading.cpuMillis() - cpuMillis);
        cpuMillis += more;
        periodCpuMillis += unwatchedSeconds == 0 ? more : more * elapsed / (elapsed + unwatchedSeconds);
        unwatchedSeconds = 0;
        memoryMb = Math.max(memoryMb, reading.memoryMb());

        GpuUse all = GpuUse.NONE;
        for (RunSpec.BoundGpu gpu : metered.spec().host(metered.node()).gpus()) {
            GpuUse use = readings.use(run, gpu.uuid(), elapsed);
            all = all.beside(use);
            if (use.idle() > 0 && !metered.suspended()) {
                idleSeconds.merge(gpu.index(), elapsed, Double::sum);
            } else {
                idleSeconds.remove(gpu.index());
            }
        }
        gpus = gpus.then(all);
    }

    /** The run is over, so it leaves nothing idle any more. */
    void close(long lastCpuMillis) {
        cpuMillis = Math.max(cpuMillis, lastCpuMillis);
        idleSeconds.clear();
    }

    /** Ends the period, and begins the next. */
    RunUse take() {
        Idle idle = idleSeconds.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(longest -> new Idle(longest.getKey(), longest.getValue().longValue()))
                .orElse(Idle.NONE);
        double cores = seconds == 0 ? 0 : periodCpuMillis / 1000.0 / seconds;
        RunUse use = new RunUse(run, seconds, cpuMillis / 1000.0, cores, memoryMb, gpus, idle);
        seconds = 0;
        periodCpuMillis = 0;
        memoryMb = 0;
        gpus = GpuUse.NONE;
        return use;
    }
}
