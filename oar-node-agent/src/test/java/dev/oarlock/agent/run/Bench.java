package dev.oarlock.agent.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.agent.data.CacheSettings;
import dev.oarlock.agent.data.NodeCaches;
import dev.oarlock.agent.data.SourceReader;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunReport.Phase;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.text.SettingsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ConditionFactory;

/** An agent's runs with the real supervisor, and the test in the server's place. */
public final class Bench implements AutoCloseable {
    public static final Path SUPERVISOR = Path.of("target/oar-supervisor").toAbsolutePath();
    public static final boolean ROOT = System.getProperty("user.name").equals("root");

    public static final List<Machine> NODES =
            ClusterFile.uniform(2, 4, 2).stream().map(Machine::declared).toList();

    public final Path folder;
    public final List<RunReport> reports = new CopyOnWriteArrayList<>();
    public final List<CacheReport> cached = new CopyOnWriteArrayList<>();
    public final RunSettings site;
    public CacheSettings cache;

    public NodeRuns runs;
    private final List<Machine> machines;
    private final CgroupHierarchies hierarchies;

    public Bench(Path folder, CgroupHierarchies hierarchies) throws IOException {
        this(folder, hierarchies, NODES, Hooks.NONE);
    }

    public Bench(Path folder, CgroupHierarchies hierarchies, List<Machine> machines, Hooks hooks) throws IOException {
        this.folder = folder;
        this.machines = machines;
        this.hierarchies = hierarchies;
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        site = new RunSettings(folder, SUPERVISOR, folder.resolve("bin"), folder, true, true, Map.of(), hooks);
        cache = CacheSettings.read(folder, SettingsText.parse("agent.conf", ""));
        restart();
    }

    public static CgroupHierarchies cgroups() throws IOException {
        CgroupHierarchies found = CgroupHierarchies.find(null, SUPERVISOR);
        needs(ROOT && found.limitsCores() && found.limitsMemory() && found.limitsDevices(), "root and cgroups");
        return found;
    }

    public static void needs(boolean present, String what) {
        if (System.getenv("CI") == null) {
            assumeTrue(present, "Skipped: this test needs " + what);
        }
        assertThat(present).as("this test needs " + what).isTrue();
    }

    public static ConditionFactory soon() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30));
    }

    public static boolean alive(String pid) {
        return Files.exists(Path.of("/proc", pid, "cwd"));
    }

    /** A new agent on the same spool. */
    public void restart() throws IOException {
        if (runs != null) {
            runs.close();
        }
        NodeCaches caches = new NodeCaches(
                cache, machines.stream().map(Machine::name).toList(), new SourceReader(SUPERVISOR, true), cached::add);
        runs = new NodeRuns(site, machines, hierarchies, caches, reports::add);
        runs.start();
    }

    public Job job(String line) {
        return new Job(folder, line);
    }

    public Job launch(Job job) {
        runs.obey(job.launch(job.hosts.get(0)));
        return job;
    }

    public RunReport reaches(Job job, Phase phase) {
        return reaches(job, job.hosts.get(0), phase);
    }

    public RunReport reaches(Job job, String node, Phase phase) {
        return soon().until(
                        () -> reports.stream()
                                .filter(report -> report.run().equals(job.run)
                                        && report.node().equals(node))
                                .reduce((earlier, later) -> later),
                        last -> last.isPresent() && last.get().phase() == phase)
                .orElseThrow();
    }

    public Outcome outcome(Job job) {
        return reaches(job, Phase.ENDED).outcome();
    }

    public List<RunReport> held() {
        return runs.hello(node -> List.of()).reports();
    }

    @Override
    public void close() throws IOException {
        held().forEach(report -> runs.obey(new ToAgent.Stop(report.run(), report.node())));
        soon().until(() -> held().stream().allMatch(report -> report.phase() == Phase.ENDED));
        runs.close();
    }
}
