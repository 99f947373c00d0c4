package dev.oarlock.agent.health;

import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.HealthReport;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.wire.link.Background;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the health checks in rounds, and tells the server when what they find changes. The server does the draining. */
public final class HealthMonitor implements AutoCloseable {
    public static final List<String> SETTINGS =
            List.of("health_seconds", "health_checks", "health_check_seconds", "health_spool_free_mb", "health_ignore");

    private static final Logger LOG = LoggerFactory.getLogger(HealthMonitor.class);
    private static final List<String> BUILT_IN =
            List.of("gpu_missing", "gpu_fabric", "gpu_memory", "host_memory", "spool", "accounts");

    private final List<Machine> machines;
    private final KernelFiles kernel;
    private final GpuChecks gpus;
    private final UnaryOperator<Machine> rediscovery;
    private final Supplier<Optional<Fault>> accountsCheck;
    private volatile Set<String> brokenGpus = Set.of();
    private final Path spool;
    private final Predicate<FromAgent> server;
    private final Duration interval;
    private final long leastFreeMb;
    private final List<String> ignored;
    private final @Nullable SiteChecks site;
    private final Map<String, List<Fault>> found = new ConcurrentHashMap<>();
    private final Semaphore hurried = new Semaphore(0);
    private final Thread thread = Background.daemon("health", this::keepChecking);

    /**
     * Does nothing until it is started.
     *
     * @param spool a folder on the disk where runs are recorded
     * @param rediscovery looks at the hardware again, and has the whole agent go by what is there now
     * @param server queues a message without blocking, or gives false while there is no connection
     */
    public HealthMonitor(
            List<Machine> machines,
            KernelFiles kernel,
            NvidiaSmi smi,
            Path spool,
            SettingsText settings,
            UnaryOperator<Machine> rediscovery,
            Supplier<Optional<Fault>> accountsCheck,
            Predicate<FromAgent> server) {
        this.machines = new ArrayList<>(machines);
        this.kernel = kernel;
        this.rediscovery = rediscovery;
        this.accountsCheck = accountsCheck;
        this.spool = spool;
        this.server = server;
        interval = Duration.ofSeconds(settings.whole("health_seconds", 60, 1, 86_400));
        leastFreeMb = settings.whole("health_spool_free_mb", 100, 0, 1L << 40);
        ignored = settings.list("health_ignore").stream()
                .map(name ->
                        settings.get("health_ignore", unused -> builtIn(name)).orElseThrow())
                .toList();
        gpus = new GpuChecks(smi, ignored, kernel, spool);
        Duration limit = Duration.ofSeconds(settings.whole("health_check_seconds", 30, 1, 3600));
        site = settings.get("health_checks", path -> new SiteChecks(folder(path), limit))
                .orElse(null);
    }

    /** Returns after the first round, so that a node is checked before it is first offered. */
    public void start() {
        check();

        thread.start();
    }

    /** Brings the next round forward to now. */
    public void hurry() {
        hurried.release();
    }

    /** The UUIDs of those that the last round found missing or unusable. */
    public Set<String> brokenGpus() {
        return brokenGpus;
    }

    /** What the last round found, for the agent's Hello. */
    public List<Fault> faults(String node) {
        return found.getOrDefault(node, List.of());
    }

    void check() {
        Optional<Fault> disk = ignored.contains("spool") ? Optional.empty() : HostChecks.spool(spool, leastFreeMb);
        Optional<Fault> accounts = ignored.contains("accounts") ? Optional.empty() : accountsCheck.get();
        for (int at = 0; at < machines.size(); at++) {
            GpuChecks.GpuVerdict verdict = gpus.run(machines.get(at));
            if (verdict.outdated()) {
                machines.set(at, rediscovery.apply(machines.get(at)));
                verdict = gpus.run(machines.get(at));
            }
            brokenGpus = verdict.broken();
            Machine machine = machines.get(at);
            List<Fault> faults = new ArrayList<>(disk.stream().toList());
            accounts.ifPresent(faults::add);
            if (!machine.isVirtual() && !ignored.contains("host_memory")) {
                HostChecks.memory(kernel).ifPresent(faults::add);
            }
            faults.addAll(verdict.faults());
            if (site != null) {
                faults.addAll(site.run(machine));
            }
            if (!thread.isInterrupted()) {
                tell(machine.name(), faults);
            }
        }
    }

    /** A standing fault is told in every round, so that no race with a new connection's Hello can hide it. */
    private void tell(String node, List<Fault> faults) {
        boolean changed = !faults.equals(faults(node));
        found.put(node, List.copyOf(faults));
        if (changed && faults.isEmpty()) {
            LOG.info("{} passes its health checks again", node);
        } else if (changed) {
            faults.forEach(fault -> LOG.warn("{}: {}", (node + " " + fault.gpu()).strip(), fault.reason()));
        }
        if (changed || !faults.isEmpty()) {
            var unused = server.test(new HealthReport(node, faults));
        }
    }

    private void keepChecking() {
        try {
            while (true) {
                if (hurried.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS)) {
                    hurried.drainPermits();
                }
                try {
                    check();
                } catch (RuntimeException e) {
                    LOG.error("A round of health checks failed", e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static String builtIn(String typed) {
        String name = typed.toLowerCase(Locale.ROOT).replace('-', '_');
        if (!BUILT_IN.contains(name)) {
            throw Refusal.malformed("there is no check " + Excerpt.of(typed) + "; " + Spelling.hint(name, BUILT_IN));
        }
        return name;
    }

    private static Path folder(String path) {
        if (!Files.isDirectory(Path.of(path))) {
            throw Refusal.malformed(Excerpt.of(path) + " is not a folder; name the one that holds the checks");
        }
        return Path.of(path).toAbsolutePath();
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
