package dev.oarlock.core.plan.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.Sharing;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each rule of the checker, with a start that just keeps it and one that just breaks it. */
class CheckerTest {
    private static final long NOW = 1_000_000;
    private static final long HOUR = 3600;
    private static final long NONE = Quota.NONE;
    private static final Sharing CONTAINER = new Sharing(true, 0, "", "", "");
    private static final String UNSOUND = "it starts twice, or has an unknown pool or an amount that is out of range";
    private static final String NOT_WAITING = "it is not waiting in an enabled queue";
    private static final String DEPENDS = "a job that it depends on has not ended";
    private static final String UNTIMELY = "it would run outside the time that it asked for";
    private static final String MISSHAPEN = "it would not get what it asked for";
    private static final String MISPLACED = "it may not run there";
    private static final String UNAVAILABLE = "it uses a node or pool that is not available";
    private static final String OVERBOOKS = "it overbooks a pool";
    private static final String BREAKS = "it would break a reservation";
    private static final String OVER_QUOTA = "it would go over quota 7";

    /** One node with four cores (pool 1), 4 GB (pool 2) and two GPUs (pools 3 and 4). Jobs last an hour. */
    private static final class Scene {
        final Workload workload = new Workload();
        final List<Start> starts = new ArrayList<>();
        private long lastId;

        Scene() {
            workload.setCluster(Cluster.of(ClusterFile.parse("name,cores,memory_mb,gpus\nnode1,4,4096,2")));
            workload.setQueues(
                    List.of(new Queue("default", 1, "easy", "", true), new Queue("shut", 1, "easy", "", false)));
        }

        Job.Builder job(String request) {
            return Job.builder(++lastId, "ada", NOW, List.of(Request.stored(request + ",walltime=1")));
        }

        Job.Builder job(int cores) {
            return job("core=" + cores);
        }

        Job waits(Job.Builder builder) {
            Job job = builder.build();
            workload.put(job);
            return job;
        }

        long runs(Job.Builder builder, Allocation allocation, long seconds) {
            Job job = builder.build();
            workload.put(new Running(job, NOW, NOW + seconds, allocation, false));
            return job.id();
        }

        Job reserved(int cores, long in) {
            Job job = job(cores).build();
            workload.put(new Reservation(job, NOW + in, 0, cores(cores)));
            return job;
        }

        Scene start(Job job, Allocation allocation) {
            starts.add(new Start(job, 0, HOUR, allocation));
            return this;
        }

        Scene start(Job.Builder builder, Allocation allocation) {
            return start(waits(builder), allocation);
        }

        Scene start(int cores) {
            return start(job(cores), cores(cores));
        }

        Scene startOnGpu(int pool) {
            return start(job("gpu=1"), plus(cores(2), pool, Pool.WHOLE_GPU));
        }

        Scene quota(long jobs, long cores, long gpus, long gpuHours) {
            workload.setQuotas(List.of(new Quota(7, Scope.EACH, Scope.ALL, Scope.ALL, jobs, cores, gpus, gpuHours)));
            return this;
        }

        Scene hardware(Node.Availability availability, int drainedPool) {
            Cluster cluster = workload.snapshot().cluster();
            List<Pool> pools = cluster.pools().stream()
                    .map(pool -> pool.id() == drainedPool ? pool.drain() : pool)
                    .toList();
            workload.setCluster(new Cluster(List.of(cluster.nodes().get(0).with(availability)), pools, HoldBack.NONE));
            return this;
        }

        Scene maintenanceIn(long seconds) {
            workload.setMaintenance(List.of(new Maintenance(1, Set.of(), NOW + seconds, NOW + 2 * HOUR)));
            return this;
        }

        /** The fault of the last start. All before it must be admitted. */
        String verdict() {
            Snapshot snapshot = workload.snapshot();
            Checker checker = new Checker(
                    snapshot,
                    NOW,
                    new Shapes(snapshot.cluster()),
                    snapshot.reservations().values());
            starts.subList(0, starts.size() - 1)
                    .forEach(start -> assertThat(checker.admit(start)).isNull());
            return checker.admit(starts.get(starts.size() - 1));
        }
    }

    private static Allocation cores(long cores) {
        return coresWithin(0, cores);
    }

    private static Allocation coresWithin(long parent, long cores) {
        return new Allocation(List.of(new Allocation.Part(1, cores), new Allocation.Part(2, 1024 * cores)), parent);
    }

    private static Allocation plus(Allocation allocation, int pool, long amount) {
        List<Allocation.Part> parts = new ArrayList<>(allocation.parts());
        parts.add(new Allocation.Part(pool, amount));
        return new Allocation(parts, allocation.parent());
    }

    private static Sharing inner(long container) {
        return new Sharing(false, container, "", "", "");
    }

    private static Sharing timesharing(String group) {
        return new Sharing(false, 0, group, "", "");
    }

    /** One scene, played with a value that keeps the rule and with one that breaks it. */
    private static <T> Arguments rule(String name, String fault, T keeps, T breaks, BiConsumer<Scene, T> play) {
        Scene kept = new Scene();
        Scene broken = new Scene();
        play.accept(kept, keeps);
        play.accept(broken, breaks);
        return arguments(name, fault, kept, broken);
    }

    static Stream<Arguments> rulesOfTheRequest() {
        return Stream.of(
                rule("a job starts once", UNSOUND, 1, 2, (scene, times) -> {
                    Job job = scene.waits(scene.job(1));
                    IntStream.range(0, times).forEach(time -> scene.start(job, cores(1)));
                }),
                rule("its pools exist", UNSOUND, 3, 99, Scene::startOnGpu),
                rule(
                        "amounts are above zero",
                        UNSOUND,
                        1,
                        0,
                        (scene, given) -> scene.start(scene.job(1), cores(given))),
                rule("amounts are within a pool", UNSOUND, 4, 5, Scene::start),
                rule(
                        "it is the job that waits",
                        NOT_WAITING,
                        "default",
                        "other",
                        (scene, project) -> scene.start(
                                scene.waits(scene.job(1)).toBuilder()
                                        .project(project)
                                        .build(),
                                cores(1))),
                rule(
                        "it is not on hold",
                        NOT_WAITING,
                        false,
                        true,
                        (scene, held) -> scene.start(scene.job(1).held(held), cores(1))),
                rule(
                        "its queue is enabled",
                        NOT_WAITING,
                        "default",
                        "shut",
                        (scene, queue) -> scene.start(scene.job(1).queue(queue), cores(1))),
                rule(
                        "its parents have ended",
                        DEPENDS,
                        99L,
                        1L,
                        (scene, parent) -> scene.start(1).start(scene.job(1).parents(List.of(parent)), cores(1))),
                rule("its parent arrays have ended", DEPENDS, 6L, 5L, (scene, array) -> {
                    scene.waits(scene.job(1).array(5, 0));
                    scene.start(scene.job(1).parentArrays(List.of(array)), cores(1));
                }),
                rule(
                        "its time has come",
                        UNTIMELY,
                        NOW,
                        NOW + 1,
                        (scene, time) -> scene.start(scene.job(1).notBefore(time), cores(1))),
                rule(
                        "it ends by its deadline",
                        UNTIMELY,
                        NOW + HOUR,
                        NOW + HOUR - 1,
                        (scene, time) -> scene.start(scene.job(1).deadline(time), cores(1))),
                rule(
                        "it has its walltime",
                        UNTIMELY,
                        HOUR,
                        HOUR - 1,
                        (scene, walltime) ->
                                scene.starts.add(new Start(scene.waits(scene.job(1)), 0, walltime, cores(1)))),
                rule(
                        "it gets no less than it asked",
                        MISSHAPEN,
                        2,
                        1,
                        (scene, given) -> scene.start(scene.job(2), cores(given))),
                rule(
                        "it gets no more than it asked",
                        MISSHAPEN,
                        2,
                        3,
                        (scene, given) -> scene.start(scene.job(2), cores(given))),
                rule(
                        "every group is served",
                        MISSHAPEN,
                        3,
                        2,
                        (scene, given) -> scene.start(scene.job("core=1+core=2"), cores(given))),
                rule(
                        "its hosts pass its filter",
                        MISSHAPEN,
                        "node1",
                        "node2",
                        (scene, host) -> scene.start(scene.job("{host='" + host + "'}/core=1"), cores(1))));
    }

    static Stream<Arguments> rulesOfThePlace() {
        return Stream.of(
                rule(
                        "its node is up",
                        UNAVAILABLE,
                        Node.Availability.UP,
                        Node.Availability.ASLEEP,
                        (scene, state) -> scene.hardware(state, 4).start(1)),
                rule(
                        "its pools are not drained",
                        UNAVAILABLE,
                        4,
                        3,
                        (scene, drained) ->
                                scene.hardware(Node.Availability.UP, drained).startOnGpu(3)),
                rule(
                        "it ends before maintenance",
                        UNAVAILABLE,
                        HOUR,
                        HOUR - 1,
                        (scene, in) -> scene.maintenanceIn(in).start(1)),
                rule(
                        "best effort heeds only present maintenance",
                        UNAVAILABLE,
                        1L,
                        0L,
                        (scene, in) ->
                                scene.maintenanceIn(in).start(scene.job(1).bestEffort(true), cores(1))),
                rule("running jobs count", OVERBOOKS, 1, 2, (scene, cores) -> {
                    scene.runs(scene.job(3), cores(3), HOUR);
                    scene.start(cores);
                }),
                rule("a job past its walltime still counts", OVERBOOKS, 1, 2, (scene, cores) -> {
                    scene.runs(scene.job(3), cores(3), 0);
                    scene.start(cores);
                }),
                rule("a best-effort job counts until it has gone", OVERBOOKS, 1, 2, (scene, cores) -> {
                    scene.runs(scene.job(3).bestEffort(true), cores(3), HOUR);
                    scene.start(cores);
                }),
                rule(
                        "earlier starts count",
                        OVERBOOKS,
                        4,
                        3,
                        (scene, pool) -> scene.startOnGpu(3).startOnGpu(pool)),
                rule(
                        "only one group shares time",
                        OVERBOOKS,
                        "a",
                        "b",
                        (scene, group) -> scene.start(scene.job(4).sharing(timesharing("a")), cores(4))
                                .start(scene.job(4).sharing(timesharing(group)), cores(4))),
                rule("it ends before a reservation", BREAKS, HOUR, HOUR - 1, (scene, in) -> {
                    scene.reserved(4, in);
                    scene.start(1);
                }),
                rule("only best effort may run into a reservation", BREAKS, true, false, (scene, bestEffort) -> {
                    scene.reserved(4, 1);
                    scene.start(scene.job(1).bestEffort(bestEffort), cores(1));
                }),
                rule("a reservation waits for running jobs", OVERBOOKS, 1, 2, (scene, cores) -> {
                    scene.runs(scene.job(cores), cores(cores), HOUR);
                    scene.start(scene.reserved(3, 0), cores(3));
                }),
                rule(
                        "of overlapping reservations the first starts",
                        OVERBOOKS,
                        1,
                        2,
                        (scene, starting) -> List.of(scene.reserved(3, 0), scene.reserved(3, 0))
                                .subList(0, starting)
                                .forEach(job -> scene.start(job, cores(3)))));
    }

    static Stream<Arguments> rulesOfContainers() {
        return Stream.of(
                rule("an inner job stays inside", MISPLACED, 1L, 0L, (scene, parent) -> {
                    long container = scene.runs(scene.job(2).sharing(CONTAINER), cores(2), HOUR);
                    scene.start(scene.job(1).sharing(inner(container)), coresWithin(parent, 1));
                }),
                rule("its parent is a container", MISPLACED, CONTAINER, Sharing.NONE, (scene, sharing) -> {
                    long parent = scene.runs(scene.job(2).sharing(sharing), cores(2), HOUR);
                    scene.start(scene.job(1).sharing(inner(parent)), coresWithin(parent, 1));
                }),
                rule("it ends with its container", MISPLACED, HOUR, HOUR - 1, (scene, left) -> {
                    long container = scene.runs(scene.job(2).sharing(CONTAINER), cores(2), left);
                    scene.start(scene.job(1).sharing(inner(container)), coresWithin(container, 1));
                }),
                rule("a placeholder admits its own name", MISPLACED, "a", "b", (scene, name) -> {
                    long holder = scene.runs(scene.job(2).sharing(new Sharing(false, 0, "", "a", "")), cores(2), HOUR);
                    scene.start(scene.job(1).sharing(new Sharing(false, 0, "", "", name)), coresWithin(holder, 1));
                }),
                rule("a container gives only what it has", OVERBOOKS, 1, 2, (scene, cores) -> {
                    long container = scene.runs(scene.job(2).sharing(CONTAINER), cores(2), HOUR);
                    scene.runs(scene.job(1).sharing(inner(container)), coresWithin(container, 1), HOUR);
                    scene.start(scene.job(cores).sharing(inner(container)), coresWithin(container, cores));
                }));
    }

    static Stream<Arguments> rulesOfLimits() {
        return Stream.of(
                rule("an array keeps its cap", "its array would go over its cap", 3, 2, (scene, cap) -> {
                    scene.runs(scene.job(1).array(5, cap), cores(1), HOUR);
                    scene.start(scene.job(1).array(5, cap), cores(1))
                            .start(scene.job(1).array(5, cap), cores(1));
                }),
                rule(
                        "a quota of jobs",
                        OVER_QUOTA,
                        2,
                        1,
                        (scene, jobs) ->
                                scene.quota(jobs, NONE, NONE, NONE).start(1).start(1)),
                rule("a quota of cores", OVER_QUOTA, 3, 2, (scene, cores) -> {
                    scene.runs(scene.job(2), cores(2), HOUR);
                    scene.quota(NONE, cores, NONE, NONE).start(1);
                }),
                rule(
                        "a quota of GPUs",
                        OVER_QUOTA,
                        2,
                        1,
                        (scene, gpus) -> scene.quota(NONE, NONE, gpus, NONE)
                                .startOnGpu(3)
                                .startOnGpu(4)),
                rule(
                        "a quota of GPU-hours",
                        OVER_QUOTA,
                        2,
                        1,
                        (scene, hours) -> scene.quota(NONE, NONE, NONE, hours)
                                .startOnGpu(3)
                                .startOnGpu(4)),
                rule(
                        "only a reservation outlives its quota",
                        OVER_QUOTA,
                        true,
                        false,
                        (scene, reserved) -> scene.quota(NONE, 1, NONE, NONE)
                                .start(reserved ? scene.reserved(2, 0) : scene.waits(scene.job(2)), cores(2))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"rulesOfTheRequest", "rulesOfThePlace", "rulesOfContainers", "rulesOfLimits"})
    void acceptsWhatKeepsARuleAndRefusesWhatBreaksIt(String rule, String fault, Scene kept, Scene broken) {
        assertThat(kept.verdict()).as(rule).isNull();
        assertThat(broken.verdict()).as(rule).isEqualTo(fault);
    }

    @Test
    void aRefusedStartTakesNothing() {
        Scene scene = new Scene();
        scene.start(scene.job(1), cores(4)).start(4);
        Snapshot snapshot = scene.workload.snapshot();
        Checker checker = new Checker(snapshot, NOW, new Shapes(snapshot.cluster()), List.of());
        assertThat(scene.starts).map(checker::admit).containsExactly(MISSHAPEN, null);
    }
}
