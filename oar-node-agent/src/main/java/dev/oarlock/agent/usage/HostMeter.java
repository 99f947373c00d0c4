package dev.oarlock.agent.usage;

import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Measures the CPU, memory and GPU load of a whole host between two reports, whether or not jobs cause it. */
final class HostMeter {
    private record Ticks(long busy, long all) {}

    private final KernelFiles kernel;
    private final int cores;
    private final Set<String> cpus;
    private final Map<String, List<GpuLoad>> gpus = new LinkedHashMap<>();
    private Ticks before;

    HostMeter(KernelFiles kernel, Machine machine) {
        this.kernel = kernel;
        cores = machine.cores().size();
        cpus = machine.cores().stream()
                .flatMap(core -> core.cpus().stream())
                .map(cpu -> "cpu" + cpu)
                .collect(Collectors.toSet());
        before = ticks();
    }

    void sample(GpuReadings readings) {
        readings.loads()
                .forEach(load -> gpus.computeIfAbsent(load.uuid(), unused -> new ArrayList<>())
                        .add(load));
    }

    /** Ends the period, and begins the next. A core counts as busy when all its hyperthreads are. */
    NodeLoad take() {
        Ticks now = ticks();
        double busy = Math.max(0, now.busy() - before.busy()) / (double) Math.max(1, now.all() - before.all());
        before = now;
        long memoryMb = kernel.memoryMb("MemTotal").orElse(0L)
                - kernel.memoryMb("MemAvailable").orElse(0L);
        List<GpuLoad> means = new ArrayList<>();
        gpus.forEach((uuid, loads) -> means.add(new GpuLoad(
                uuid,
                mean(loads, load -> Optional.ofNullable(load.busy())),
                loads.get(loads.size() - 1).memoryMb(),
                mean(loads, load -> Optional.ofNullable(load.watts())))));
        gpus.clear();
        return new NodeLoad(Math.min(1, busy) * cores, memoryMb, means);
    }

    private static @Nullable Double mean(List<GpuLoad> loads, Function<GpuLoad, Optional<Double>> value) {
        OptionalDouble mean = loads.stream()
                .flatMap(load -> value.apply(load).stream())
                .mapToDouble(Double::doubleValue)
                .average();
        return mean.isPresent() ? mean.getAsDouble() : null;
    }

    /** The columns are user, nice, system, idle, iowait, irq, softirq and steal. Those after repeat user and nice. */
    private Ticks ticks() {
        long busy = 0;
        long all = 0;
        for (String line : kernel.read("proc/stat").orElse("").lines().toList()) {
            String[] cells = line.split(" ", 10);
            if (cells.length > 8 && cpus.contains(cells[0])) {
                for (int column = 1; column <= 8; column++) {
                    long ticks = Long.parseLong(cells[column]);
                    all += ticks;
                    busy += column == 4 || column == 5 || column == 8 ? 0 : ticks;
                }
            }
        }
        return new Ticks(busy, all);
    }
}
