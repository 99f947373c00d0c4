package dev.oarlock.agent.usage;

import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.wire.link.Background;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures the agent's nodes and their runs, and reports to the server. Asking the driver can take long, so it is done
 * on a thread of its own and under no lock that the start or the end of a job needs.
 */
public final class UsageSampler implements AutoCloseable {
    public static final List<String> SETTINGS = List.of("usage_sample_seconds", "usage_report_seconds");

    private static final Logger LOG = LoggerFactory.getLogger(UsageSampler.class);
    /** Jobs that end together share one report. */
    private static final Duration GATHERING = Duration.ofMillis(200);
    /** What is kept for a server that is away, in runs and GPUs: about 1 MB. */
    private static final int MOST_UNSENT = 5000;

    private final List<Machine> machines;
    private final NvidiaSmi smi;
    private final Duration interval;
    private final Duration period;
    private final LongSupplier clock;
    private final Predicate<FromAgent> server;
    private final Map<String, NodeMeter> meters = new LinkedHashMap<>();
    private final Set<MeteredRun> runs = new LinkedHashSet<>();
    private final Deque<UsageReport> unsent = new ArrayDeque<>();
    private final Thread thread = Background.daemon("sampler", this::keepSampling);
    private int unsentSize;
    private boolean gathering;
    private boolean hadRuns;
    private long sampledAtMillis;

    /**
     * Does nothing until it is started.
     *
     * @param clock epoch milliseconds
     * @param server queues a message without blocking, or gives false while there is no connection
     */
    public UsageSampler(
            List<Machine> machines,
            KernelFiles kernel,
            NvidiaSmi smi,
            SettingsText settings,
            LongSupplier clock,
            Predicate<FromAgent> server) {
        this.machines = new CopyOnWriteArrayList<>(machines);
        this.smi = smi;
        this.clock = clock;
        this.server = server;
        interval = Duration.ofSeconds(settings.whole("usage_sample_seconds", 5, 1, 3600));
        period = Duration.ofSeconds(settings.whole("usage_report_seconds", 30, 1, 3600));
        machines.forEach(machine -> meters.put(machine.name(), new NodeMeter(kernel, machine)));
    }

    public void start() {

        thread.start();
    }

    /** The same node, with other GPUs. */
    public void replace(Machine found) {
        machines.replaceAll(old -> old.name().equals(found.name()) ? found : old);
    }

    /** The run is prepared, or was found again after a restart of the agent. */
    public synchronized void began(MeteredRun run) {
        NodeMeter meter = meters.get(run.node());
        if (meter != null && runs.add(run)) {
            meter.began(run, clock.getAsLong());
        }
    }

    /** To be called while the run's CPU time can still be read. */
    public void ended(MeteredRun run) {
        settle(run, run.cpuMillis());
    }

    private synchronized void settle(MeteredRun run, long cpuMillis) {
        NodeMeter meter = meters.get(run.node());
        if (meter != null && runs.remove(run)) {
            meter.ended(run, cpuMillis);
            if (!gathering) {
                gathering = true;
                var unused = Background.after(GATHERING, () -> Background.run(this::flush));
            }
        }
    }

    /** Sends what is waiting, which is worth doing as soon as a connection is made. */
    public synchronized void flush() {
        gathering = false;
        long now = clock.getAsLong();
        meters.values().forEach(meter -> meter.closings(now).ifPresent(this::keep));
        while (!unsent.isEmpty() && server.test(unsent.getFirst())) {
            unsentSize -= size(unsent.removeFirst());
        }
    }

    /** Takes one sample of every node. While no job runs, the driver is asked only once in a period. */
    void sample() {
        Map<String, List<MeteredRun>> byNode;
        synchronized (this) {
            boolean quiet = runs.isEmpty() && !hadRuns;
            if (quiet && Math.abs(clock.getAsLong() - sampledAtMillis) < period.toMillis()) {
                flush();
                return;
            }
            hadRuns = !runs.isEmpty();
            byNode = runs.stream().collect(Collectors.groupingBy(MeteredRun::node));
        }
        for (Machine machine : machines) {
            List<MeteredRun> own = byNode.getOrDefault(machine.name(), List.of());
            GpuReadings readings = GpuReadings.take(smi, machine, own);
            List<RunMeter.Reading> used = own.stream().map(RunMeter.Reading::of).toList();
            synchronized (this) {
                sampledAtMillis = clock.getAsLong();
                Objects.requireNonNull(meters.get(machine.name()))
                        .sample(used, readings, sampledAtMillis, period)
                        .ifPresent(this::keep);
            }
        }
        flush();
    }

    private void keepSampling() {
        try {
            while (true) {
                try {
                    sample();
                } catch (RuntimeException e) {
                    LOG.error("A sample of the load failed", e);
                }
                Thread.sleep(interval.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void keep(UsageReport report) {
        unsent.addLast(report);
        unsentSize += size(report);
        while (unsentSize > MOST_UNSENT && unsent.size() > 1) {
            unsentSize -= size(unsent.removeFirst());
        }
    }

    private static int size(UsageReport report) {
        UsageReport.NodeLoad load = report.load();
        return 1 + report.runs().size() + (load == null ? 0 : load.gpus().size());
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
