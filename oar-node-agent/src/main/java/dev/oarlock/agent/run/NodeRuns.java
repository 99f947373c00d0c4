package dev.oarlock.agent.run;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.agent.data.NodeCaches;
import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunReport.Phase;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the runs on the agent's nodes. It carries out the server's messages, any of which may come twice. */
public final class NodeRuns implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRuns.class);
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(3);

    /** Hears of the runs, from any thread and in order for each. It must not block. */
    public interface RunListener {
        void reported(RunReport report);

        /** The run is prepared, or was taken over from an earlier agent. */
        default void began(NodeRun run) {}

        /** The UUIDs of the GPUs that are missing or unusable. */
        default Set<String> brokenGpus() {
            return Set.of();
        }

        /** Called while the run's cgroup can still be read. */
        default void ended(NodeRun run) {}
    }

    private final Map<String, Confinement> nodes = Collections.synchronizedMap(new LinkedHashMap<>());
    private final ScratchGuard guard;
    private final NodeRun.Services services;
    private final EndedRuns forgotten;
    private final String boot;
    private final long bootedAt;
    private final Map<String, NodeRun> runs = new ConcurrentHashMap<>();
    /** Runs that ended before they came here, which a late launch must not start. */
    private final Map<String, RunReport> neverStarted = new ConcurrentHashMap<>();

    private final ScheduledExecutorService checker =
            Executors.newSingleThreadScheduledExecutor(task -> Background.daemon("runs", task));

    public NodeRuns(
            RunSettings site,
            List<Machine> machines,
            CgroupHierarchies hierarchies,
            NodeCaches caches,
            RunListener watcher)
            throws IOException {
        machines.forEach(machine -> nodes.put(machine.name(), new Confinement(machine, hierarchies)));
        Spool spool = new Spool(site.directory().resolve("spool"));
        forgotten = new EndedRuns(spool.root());
        services = new NodeRun.Services(
                site,
                spool,
                new SupervisorClient(site.supervisor(), spool.root(), hierarchies),
                caches,
                new AccountWatch(KernelFiles.running(), spool.root(), "getent"),
                watcher);
        guard = new ScratchGuard(site.scratch(), this::live);
        boot = Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        bootedAt = Files.readAllLines(Path.of("/proc/stat")).stream()
                .filter(line -> line.startsWith("btime "))
                .mapToLong(line -> Long.parseLong(line.substring("btime ".length())))
                .sum();
    }

    /** Takes over the runs in the spool, and from then on watches all runs. */
    public void start() throws IOException {
        Map<NodeRun, Confinement> found = new LinkedHashMap<>();
        services.spool().records().forEach((name, record) -> {
            Confinement node = nodes.get(record.node());
            if (node == null) {
                LOG.warn(
                        "Left job {} alone: its node {} is no longer this agent's",
                        record.spec().job().id(),
                        record.node());
            } else {
                NodeRun run = new NodeRun(name, record, services);
                runs.put(name, run);
                found.put(run, node);
            }
        });
        for (NodeRun run : found.keySet()) {
            run.keepInputs();
        }
        found.forEach((run, node) -> run.adopt(node, boot));
        services.supervisors()
                .listen(words -> with(words[1], run -> {
                    switch (words[0]) {
                        case "gone" -> run.end("lost", "");
                        case "failed" -> run.end("launch", words[2]);
                        default -> run.refresh();
                    }
                }));
        guard.start();
        long period = CHECK_PERIOD.toMillis();
        var unused = checker.scheduleWithFixedDelay(this::check, period, period, TimeUnit.MILLISECONDS);
    }

    private void check() {
        try {
            runs.values().forEach(NodeRun::check);
        } catch (RuntimeException e) {
            LOG.error("Cannot check the runs", e);
        }
    }

    public Hello hello(Function<String, List<Fault>> faults) {
        List<RunReport> reports = new ArrayList<>(neverStarted.values());
        runs.values().forEach(run -> reports.add(run.report()));
        return new Hello(
                nodes.values().stream()
                        .map(node -> node.describe(faults.apply(node.machine().name())))
                        .toList(),
                reports);
    }

    /** The same node, with other GPUs. */
    public void replace(Machine found) {
        nodes.computeIfPresent(found.name(), (name, old) -> new Confinement(found, old.hierarchies()));
    }

    public AccountWatch accounts() {
        return services.accounts();
    }

    public List<RunReport> forgotten() {
        return forgotten.all().stream()
                .filter(report -> nodes.containsKey(report.node()))
                .toList();
    }

    /** The runs that are prepared and have not ended. */
    public List<NodeRun> live() {
        return runs.values().stream().filter(NodeRun::isLive).toList();
    }

    public Optional<NodeRun> live(UUID run, String node) {
        return Optional.ofNullable(runs.get(name(run, node))).filter(NodeRun::isLive);
    }

    /** Takes the server's messages, from one thread at a time. */
    public void obey(ToAgent message) {
        if (message instanceof ToAgent.Launch launch) {
            launch(launch);
        } else if (message instanceof ToAgent.Stop stop) {
            stop(stop);
        } else if (message instanceof ToAgent.Forget forget) {
            forget(name(forget.run(), forget.node()));
        } else if (message instanceof ToAgent.Signal signal) {
            with(name(signal.run(), signal.node()), run -> run.signal(signal));
        } else if (message instanceof ToAgent.Suspend suspend) {
            with(name(suspend.run(), suspend.node()), run -> run.setSuspended(true));
        } else if (message instanceof ToAgent.Resume resume) {
            with(name(resume.run(), resume.node()), run -> run.setSuspended(false));
        } else if (message instanceof ToAgent.SetWalltime walltime) {
            with(name(walltime.run(), walltime.node()), run -> run.setWalltime(walltime.seconds()));
        } else if (message instanceof ToAgent.Prefetch prefetch) {
            services.caches().prefetch(prefetch);
        }
    }

    private void launch(ToAgent.Launch launch) {
        RunSpec spec = launch.spec();
        String name = name(spec.run(), launch.node());
        Confinement node = nodes.get(launch.node());
        NodeRun known = runs.get(name);
        if (node == null) {
            LOG.warn("Ignored a launch on {}, which is not a node of this agent", launch.node());
        } else if (known != null) {
            known.reportAgain();
        } else if (neverStarted.containsKey(name) || (launch.repeated() && spec.decidedAt() < bootedAt)) {
            // The crash may have taken the spool's record of a first launch with it.
            refuse(spec.run(), launch.node(), Outcome.Cause.LOST, launch.node() + " restarted");
        } else {
            NodeRun run = new NodeRun(name, record(name, launch, node), services);
            synchronized (run) {
                runs.put(name, run);
                run.launch(node);
            }
        }
    }

    private RunRecord record(String name, ToAgent.Launch launch, Confinement node) {
        RunSpec spec = launch.spec();
        // Nobody can guess the name and take it first, and yet real nodes agree on it, as MPICH expects of TMPDIR.
        String scratch = "oar." + spec.job().id() + "."
                + Secrets.hash(launch.peers().ticket() + name).substring(0, 8);
        return new RunRecord(
                launch.node(),
                spec,
                launch.peers(),
                boot,
                services.site().scratch().resolve(scratch).toString(),
                node.hierarchies()
                        .place(
                                "oar-" + spec.job().id() + "-" + spec.run() + "@" + launch.node(),
                                node.limits(spec.host(launch.node()))));
    }

    private void stop(ToAgent.Stop stop) {
        NodeRun run = runs.get(name(stop.run(), stop.node()));
        if (run != null) {
            run.stop();
        } else if (nodes.containsKey(stop.node())) {
            forgotten
                    .find(stop.run(), stop.node())
                    .ifPresentOrElse(
                            services.watcher()::reported,
                            () -> refuse(stop.run(), stop.node(), Outcome.Cause.STOPPED, ""));
        }
    }

    private void refuse(UUID run, String node, Outcome.Cause cause, String message) {
        Outcome outcome = new Outcome(cause, null, message, System.currentTimeMillis(), 0);
        services.watcher()
                .reported(neverStarted.computeIfAbsent(
                        name(run, node), name -> new RunReport(run, node, Phase.ENDED, 0, false, outcome)));
    }

    private void forget(String name) {
        neverStarted.remove(name);
        NodeRun run = runs.get(name);
        if (run != null && run.report().phase() == Phase.ENDED) {
            if (!run.spec().isNotice()) {
                forgotten.add(run.report());
            }
            services.spool().delete(name);
            runs.remove(name);
        }
    }

    private void with(String name, Consumer<NodeRun> action) {
        NodeRun run = runs.get(name);
        if (run != null) {
            action.accept(run);
        }
    }

    /** The run's folder. Virtual nodes share a spool, while real ones give a job the same paths on each. */
    private String name(UUID run, String node) {
        Confinement known = nodes.get(node);
        return known != null && !known.machine().isVirtual() ? run.toString() : run + "@" + node;
    }

    /** Leaves the jobs running. */
    @Override
    public void close() throws IOException {
        checker.shutdown();
        guard.stop();
        services.supervisors().close();
    }
}
