package dev.oarlock.agent.usage;

import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.agent.UsageReport.RunUse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns one node's samples into reports. */
final class NodeMeter {
    private final String node;
    private final @Nullable HostMeter host;
    private final Map<UUID, RunMeter> running = new LinkedHashMap<>();
    private final List<RunUse> closed = new ArrayList<>();
    /** Runs that are not in a report yet. Their owners are likely to be looking, so they do not wait a period. */
    private final Set<UUID> fresh = new HashSet<>();

    private long loadAtMillis;
    private long reportedAtMillis;
    private boolean hadRuns;

    NodeMeter(KernelFiles kernel, Machine machine) {
        node = machine.name();
        host = machine.isVirtual() ? null : new HostMeter(kernel, machine);
    }

    void began(MeteredRun run, long nowMillis) {
        running.put(run.spec().run(), new RunMeter(run.spec(), nowMillis));
        fresh.add(run.spec().run());
    }

    void ended(MeteredRun run, long cpuMillis) {
        RunMeter meter = running.remove(run.spec().run());
        fresh.remove(run.spec().run());
        if (meter != null) {
            meter.close(cpuMillis);
            closed.add(meter.take());
        }
    }

    /** A virtual node has no load but that of its runs, so it is silent while it has none. */
    Optional<UsageReport> sample(
            Collection<RunMeter.Reading> runs, GpuReadings readings, long nowMillis, Duration period) {
        if (host != null) {
            host.sample(readings);
        }
        boolean urgent = false;
        for (RunMeter.Reading reading : runs) {
            UUID run = reading.run().spec().run();
            RunMeter meter = running.get(run);
            if (meter != null) {
                meter.sample(reading, readings, nowMillis);
                urgent |= fresh.remove(run);
            }
        }
        boolean emptied = hadRuns && running.isEmpty();
        boolean due = Math.abs(nowMillis - loadAtMillis) >= period.toMillis() && (host != null || hadRuns);
        if (!urgent && !emptied && !due) {
            return Optional.empty();
        }
        loadAtMillis = nowMillis;
        hadRuns = !running.isEmpty();
        List<RunUse> uses = running.values().stream().map(RunMeter::take).toList();
        return Optional.of(report(nowMillis, host != null ? host.take() : sum(uses), uses));
    }

    /** The last words of the runs that have ended. */
    Optional<UsageReport> closings(long nowMillis) {
        List<RunUse> uses = List.copyOf(closed);
        closed.clear();
        return uses.isEmpty() ? Optional.empty() : Optional.of(report(nowMillis, null, uses));
    }

    private UsageReport report(long nowMillis, @Nullable NodeLoad load, List<RunUse> uses) {
        reportedAtMillis = Math.max(nowMillis, reportedAtMillis + 1);
        return new UsageReport(node, reportedAtMillis, load, uses);
    }

    private static NodeLoad sum(List<RunUse> uses) {
        return new NodeLoad(
                uses.stream().mapToDouble(RunUse::cores).sum(),
                uses.stream().mapToLong(RunUse::memoryMb).sum(),
                List.of());
    }
}
