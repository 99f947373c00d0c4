package dev.oarlock.server.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.server.admin.SiteFiles;
import dev.oarlock.server.decision.Inventory;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.SiteEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random mixes of every feature, with restarts and failing nodes. {@code -Doarlock.seeds=N} tries more of them. */
class ModelTest {
    private static final int STEPS = 200;
    private static final int CLEAN_UP = 2;
    private static final int CHECKPOINT = 5;
    private static final int LONGEST_RESTART = 3;
    private static final String ENERGY_SAVING =
            "\nsleep_command=true\nwake_command=true\nsleep_after=10s\nwake_seconds=20\n";
    private static final List<String> POLICIES =
            List.of("fairshare", "conservative", "easy", "fifo", "sjf", "saf", "random", "round-robin");
    private static final List<Hardware> HOSTS = ClusterFile.parse("""
            name,cpus,cores,memory_mb,gpus,gpu_model,rack
            node1,2,8,32768,0,,a
            node2,1,4,16384,0,,a
            node3,2,8,65536,2,A100,b
            node4,2,8,65536,4,V100,b
            """);

    private final Invariants invariants = new Invariants();
    private Rig rig;
    private Random random;

    static IntStream seeds() {
        int only = Integer.getInteger("oarlock.seed", -1);
        return only >= 0 ? IntStream.of(only) : IntStream.range(0, Integer.getInteger("oarlock.seeds", 5));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void promisesHold(int seed, @TempDir Path folder) throws IOException {
        random = new Random(seed);
        boolean nodesFail = seed % 2 == 1;
        try (Rig opened = new Rig(
                folder,
                (seed == 3 ? Backend.MARIADB : Backend.H2).setting() + (seed % 4 >= 2 ? ENERGY_SAVING : ""),
                HOSTS)) {
            rig = opened;
            setUp();
            if (seed % 3 != 0) {
                governByFile();
            }
            RandomUse users = new RandomUse(rig, random);
            RandomAdministration administrator = new RandomAdministration(rig, random);
            for (int step = 0; step < STEPS; step++) {
                users.act();
                administrator.act();
                disturb(nodesFail);
                rig.live(random.nextInt(3) * (long) random.nextInt(30));
                if (step == STEPS / 2) {
                    administrator.endRecurrences();
                    lull();
                }
                assertThat(invariants.breaches())
                        .as("seed %d, step %d", seed, step)
                        .isEmpty();
                if (step % 20 == 0) {
                    rig.checkAgainstFullRead();
                    checkEveryWaitingJobHasAReason();
                }
            }
            administrator.endRecurrences();
            drain();

            assertThat(invariants.breaches()).isEmpty();
            assertThat(rig.state().jobs().all()).as("jobs that never end").isEmpty();
            assertThat(rig.nodes.areClean()).isTrue();
            assertThat(rig.nodes.started())
                    .extracting(start -> start.spec().run())
                    .hasSizeGreaterThan(STEPS / 4)
                    .doesNotHaveDuplicates();
            assertThat(rig.history().siteEvents(0))
                    .extracting(SiteEvent::type)
                    .doesNotContain("POLICY_FALLBACK", "INTERNAL_ERROR");
            if (!nodesFail) {
                checkReservationsWereOnTime();
            }
        }
    }

    private void setUp() {
        rig.nodes.cleanUpIn(CLEAN_UP);
        rig.onCommit(invariants::check);
        long window = rig.now() + 500 + random.nextInt(1000);
        rig.change(tx -> {
            Inventory.setTokens(tx, "matlab", 2);
            tx.put(tx.state()
                    .rules()
                    .withQueues(queues())
                    .withQuotas(List.of(
                            new Quota(
                                    1,
                                    Scope.EACH,
                                    Scope.ALL,
                                    Scope.ALL,
                                    Invariants.JOBS_PER_USER,
                                    Quota.NONE,
                                    Quota.NONE,
                                    Quota.NONE),
                            new Quota(
                                    2,
                                    Scope.ALL,
                                    Scope.EACH,
                                    Scope.ALL,
                                    Quota.NONE,
                                    Quota.NONE,
                                    Invariants.GPUS_PER_PROJECT,
                                    Quota.NONE)))
                    .withMaintenance(List.of(
                            new MaintenanceRow(new Maintenance(3, Set.of(1, 3), window, window + 200), "firmware"))));
        });
    }

    private void governByFile() {
        SiteFiles files = rig.administration().site();
        rig.get(files.apply(rig.get(files.plan("site.yaml", """
projects: {vision: , speech: , default: }
budgets:
  - {project: speech, gpu_hours: 0.3, over: besteffort}
  - {user: bob, gpu_hours: 0.2, from: DAY, until: DAY}
rules: []
gpu_weights: {A100: 2}
nodes: {node3: {owned_by: vision}}
""".replace(
                        "DAY",
                        LocalDate.ofInstant(Instant.ofEpochSecond(rig.now()), ZoneOffset.UTC)
                                .toString())
                .getBytes(UTF_8)))));
    }

    private List<QueueRow> queues() {
        List<String> placements = rig.service().policies().placementNames();
        return Stream.of(Map.entry("besteffort", 0), Map.entry("default", 2), Map.entry("fast", 5))
                .map(queue -> new QueueRow(
                        queue.getKey(),
                        queue.getValue(),
                        POLICIES.get(random.nextInt(POLICIES.size())),
                        placements.get(random.nextInt(placements.size())),
                        true,
                        null))
                .toList();
    }

    private void disturb(boolean nodesFail) {
        String node = HOSTS.get(random.nextInt(HOSTS.size())).name();
        int die = random.nextInt(60);
        if (die == 0) {
            rig.restart(random.nextInt(LONGEST_RESTART + 1));
        } else if (die == 1) {
            List<QueueRow> queues = queues();
            rig.change(tx -> tx.put(tx.state().rules().withQueues(queues)));
        } else if (nodesFail) {
            switch (die) {
                case 2, 3 -> rig.nodes.cut(node);
                case 4 -> rig.nodes.reboot(node);
                case 5 -> rig.nodes.wipe(node);
                case 6 -> rig.nodes.failLaunches(node, 1 + random.nextInt(3));
                case 7 -> rig.declare(node, random.nextBoolean() ? NodeStatus.Mode.DEAD : NodeStatus.Mode.ABSENT);
                case 8, 9, 10, 11, 12, 13, 14, 15, 16, 17 -> mend(node);
                default -> {}
            }
            rig.settle();
        }
    }

    private void mend(String node) {
        rig.nodes.heal(node);
        rig.nodes.failLaunches(node, 0);
        rig.settle();
        if (rig.node(node).strays().isEmpty()) {
            rig.declare(node, NodeStatus.Mode.ALIVE);
        }
    }

    /** The cluster empties, so that the work that follows finds its nodes asleep. */
    private void lull() {
        drain();
        rig.live(30);
        boolean saves = rig.service().settings().planning().energy().isOn();
        assertThat(HOSTS.stream().anyMatch(host -> rig.node(host.name()).asleep()))
                .isEqualTo(saves);
    }

    private void drain() {
        for (int round = 0; round < 100 && !rig.state().jobs().isEmpty(); round++) {
            HOSTS.forEach(host -> mend(host.name()));

            rig.get(rig.service()
                    .control()
                    .resume(
                            Rig.ADMIN,
                            rig.state().jobs().all().stream().map(JobRecord::id).toList()));
            rig.advance(1000);
        }
    }

    private void checkEveryWaitingJobHasAReason() {
        List<Long> waiting = rig.state().jobs().all().stream()
                .filter(job -> !job.state().holdsResources())
                .map(JobRecord::id)
                .toList();
        Forecast forecast = new Planner(rig.service().policies(), PolicyRunner.DIRECT)
                .forecast(rig.controller().committed().snapshot(), rig.now());
        assertThat(forecast.predictions().keySet()).containsExactlyElementsOf(waiting);
        waiting.stream()
                .limit(3)
                .forEach(id -> assertThat(
                                rig.service().jobs().explain(id).orElseThrow().text(ZoneOffset.UTC, rig.now()))
                        .isNotBlank());
    }

    private void checkReservationsWereOnTime() {
        assertThat(invariants.jobs().stream().filter(job -> job.demand().isReservation()))
                .isNotEmpty()
                .allSatisfy(job -> {
                    long due = job.demand().reservedStart() + CHECKPOINT + CLEAN_UP + LONGEST_RESTART;
                    long over = job.run() == null ? job.stopTime() : job.startTime();
                    assertThat(over).as("reservation %d", job.id()).isLessThanOrEqualTo(due);
                });
    }
}
