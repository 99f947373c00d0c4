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
    private final UUID run;
    private final Map<Integer, Double> idleSeconds = new TreeMap<>();
    private long sampledAtMillis;
    private long cpuMillis;

    private double seconds;
    private long periodCpuMillis;
    private long memoryMb;
    private GpuUse gpus = GpuUse.NONE;

    /** CPU time from before the meter began counts in the run's total, but not as load. */
    RunMeter(Metered metered, long nowMillis) {
        run = metered.spec().run();
        sampledAtMillis = nowMillis;
        cpuMillis = metered.cpuMillis();
    }

    void sample(Metered metered, GpuReadings readings, long nowMillis) {
        double elapsed = Math.max(0, nowMillis - sampledAtMillis) / 1000.0;
        sampledAtMillis = nowMillis;
        seconds += elapsed;
        long before = cpuMillis;
        readCpu(metered);
        periodCpuMillis += cpuMillis - before;
        memoryMb = Math.max(memoryMb, metered.memoryBytes() >> 20);

        GpuUse all = GpuUse.NONE;
        for (RunSpec.Gpu gpu : metered.spec().host(metered.node()).gpus()) {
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
    void close(Metered metered) {
        readCpu(metered);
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

    /** A run that is being cleaned up may read as 0. */
    private void readCpu(Metered metered) {
        cpuMillis = Math.max(cpuMillis, metered.cpuMillis());
    }
}
