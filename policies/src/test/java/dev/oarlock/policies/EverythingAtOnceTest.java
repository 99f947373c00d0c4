package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Sharing;
import dev.oarlock.core.workload.Snapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random mixes of every feature, under every policy and placement, until every job has ended. */
class EverythingAtOnceTest {
    private static final List<String> REQUESTS = List.of(
            "core=1",
            "core=3",
            "core=11",
            "host=1",
            "host=2",
            "host=2/core=3",
            "cpu=1",
            "host=2/cpu=2/core=1",
            "gpu=1",
            "gpu=2/core=1",
            "gpu=0.4",
            "gpu=1,cores_per_host=6,mem=1G",
            "core=2,mem=5G",
            "rack=1/host=2/core=2",
            "rack=1",
            "host=BEST/core=4",
            "core=BESTHALF",
            "host=ALL/core=1",
            "core=1+licence=2",
            "{rack='r1'}/core=5+host=1/core=2",
            "host=1+gpu=1/core=1",
            "host=3,walltime=0:1 or core=4");
    private static final List<String> SHARES = List.of(
            "gpu=0.1",
            "gpu=0.1,gpu_mem=700M",
            "gpu=0.6,gpu_mem=100M",
            "gpu=1,gpu_mem=500M",
            "cpu=1/gpu=0.2,gpu_mem=400M");
    private static final List<String> SOURCES = List.of("/a", "/b", "/c");
    private static final long GPU_MB = 1000;
    private static final int JOBS_PER_GPU = 3;
    private static final int JOBS = 40;
    private static final int CORES_EACH = 40;
    private static final int ARRAY_CAP = 2;

    private final Map<Long, Long> ends = new HashMap<>();
    private SplittableRandom random;
    private Lab lab;
    private boolean failures;
    private boolean withData;

    @Property(tries = 150, seed = "1", shrinking = ShrinkingMode.OFF)
    void theRulesHoldAndEveryJobEnds(@ForAll long seed) {
        withData = false;
        lab = new Lab("easy");
        play(seed);
    }

    @Property(tries = 20, seed = "2", shrinking = ShrinkingMode.OFF)
    void theyAlsoHoldWithInputsAndBalancedGpus(@ForAll long seed) {
        withData = true;
        lab = new Lab("easy");
        List<Node> nodes = lab.cluster().nodes().stream()
                .map(node -> new Node(
                        node.id(), node.hardware(), Map.of("gpu_mem", Long.toString(GPU_MB)), node.availability(), 0))
                .toList();
        lab.workload.setCluster(new Cluster(nodes, lab.cluster().pools(), HoldBack.NONE, JOBS_PER_GPU));
        play(seed);
    }

    private void play(long seed) {
        random = new SplittableRandom(seed);
        ends.clear();
        failures = random.nextBoolean();
        lab.queues(queue("default", 2), queue("urgent", 5));
        lab.workload.setQuotas(List.of(new Quota(1, "/", "*", "*", 4, CORES_EACH, Quota.NONE, Quota.NONE)));
        lab.workload.setMaintenance(List.of(new Maintenance(1, Set.of(2, 3), lab.now + 500, lab.now + 600)));
        for (int job = 0; job < JOBS; job++) {
            submit();
            if (failures && random.nextInt(6) == 0) {
                lab.set(1 + random.nextInt(4), pick(List.of(Node.Availability.values())));
            }
            step(lab.now + random.nextInt(40));
        }
        IntStream.rangeClosed(1, 4).forEach(node -> lab.set(node, Node.Availability.UP));
        while (step(Long.MAX_VALUE)) {
            assertThat(lab.now).isLessThan(Lab.T0 + 1_000_000);
        }
        assertThat(lab.snapshot().backlog().jobs()).allMatch(job -> job.deadline() != Job.NO_DEADLINE);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private Queue queue(String name, int priority) {
        return new Queue(name, priority, pick(Lab.SHIPPED.policyNames()), pick(Lab.SHIPPED.placementNames()), true);
    }

    private void submit() {
        Job.Builder job = lab.job(
                pick(List.of("ada", "bo", "cy")),
                pick(withData && random.nextBoolean() ? SHARES : REQUESTS) + ",walltime=" + (1 + random.nextInt(300))
                        + "s");
        if (withData) {
            job.inputs(List.of(pick(SOURCES)));
            lab.workload.setCaches(lab.workload
                    .caches()
                    .reported(1 + random.nextInt(4), Map.of(pick(SOURCES), random.nextLong(200)), 1));
        }
        List<Job> earlier = lab.snapshot().backlog().jobs().stream()
                .filter(other -> other.deadline() == Job.NO_DEADLINE)
                .toList();
        long container = lab.snapshot().holdings().jobs().stream()
                .filter(other -> other.job().sharing().container())
                .mapToLong(Running::id)
                .findFirst()
                .orElse(0);
        job.queue(random.nextInt(4) == 0 ? "urgent" : "default").bestEffort(random.nextInt(5) == 0);
        switch (random.nextInt(16)) {
            case 0 -> job.sharing(new Sharing(true, 0, "", "", ""));
            case 1, 2 -> job.sharing(new Sharing(false, container, random.nextBoolean() ? "a" : "", "", ""));
            case 3 -> job.sharing(new Sharing(false, 0, pick(List.of("a", "b")), "", ""));
            case 4 -> job.sharing(new Sharing(false, 0, "", "course", ""));
            case 5 -> job.sharing(new Sharing(false, 0, "", "", "course"));
            case 6 -> job.notBefore(lab.now + random.nextInt(200));
            case 7 -> job.deadline(lab.now + random.nextInt(900));
            case 8 ->
                job.parents(
                        earlier.isEmpty() ? List.of() : List.of(pick(earlier).id()));
            case 9, 10 -> job.array(1, ARRAY_CAP);
            case 11 -> job.promotion(random.nextInt(3));
            case 12 -> {
                lab.ask(job.bestEffort(false), random.nextInt(400));
                return;
            }
            default -> {}
        }
        lab.submit(job);
    }

    /** One cycle, and then on to the next event, or to the time given. False if nothing more will happen. */
    private boolean step(long until) {
        Snapshot before = lab.snapshot();
        Forecast forecast = lab.planner.forecast(before, lab.now);
        Cycle cycle = lab.cycle();
        assertThat(cycle.fallbacks()).isEmpty();
        audit(before, cycle, forecast);
        for (Start start : cycle.starts()) {
            ends.put(start.job().id(), lab.now + 1 + random.nextLong(start.walltime()));
        }
        cycle.preemptions().forEach(gone -> ends.merge(gone.victim(), lab.now + 1 + random.nextInt(3), Math::min));
        long next = Math.min(
                cycle.nextInstant(), ends.values().stream().min(Long::compare).orElse(Long.MAX_VALUE));
        if (Math.min(next, until) == Long.MAX_VALUE) {
            return false;
        }
        lab.now = Math.min(next, until);
        ends.keySet().stream().filter(job -> ends.get(job) <= lab.now).toList().forEach(this::end);
        for (Reservation reservation : lab.snapshot().reservations().values()) {
            if (reservation.end() <= lab.now) {
                end(reservation.id());
            }
        }
        return true;
    }

    private void end(long job) {
        lab.snapshot().holdings().inside(job).forEach(child -> end(child.id()));
        lab.snapshot().backlog().jobs().stream()
                .filter(waiting -> waiting.sharing().inner() == job)
                .forEach(waiting -> lab.end(waiting.id()));
        lab.end(job);
        ends.remove(job);
    }

    private void audit(Snapshot before, Cycle cycle, Forecast forecast) {
        Snapshot after = lab.snapshot();
        List<Audit.Use> running = Audit.running(after, lab.now);
        Audit.assertNothingOverbooked(lab.cluster(), running, lab.now);
        if (withData) {
            auditGpus(after);
        }
        for (Start start : cycle.starts()) {
            Job job = start.job();
            assertThat(job.parents()).noneMatch(before::isUnfinished);
            assertThat(lab.now).isBetween(job.notBefore(), job.deadline() - start.walltime());
            assertThat(lab.cluster().nodesOf(start.allocation()))
                    .allMatch(node -> node.availability() == Node.Availability.UP);
            assertThat(forecast.predictions().get(job.id()).allocation()).isEqualTo(start.allocation());
        }
        assertThat(forecast.predictions().values().stream()
                        .filter(one -> one.reason().kind() == Reason.Kind.STARTING))
                .hasSize(cycle.starts().size());
        assertThat(cycle.preemptions())
                .allMatch(gone -> before.holdings().job(gone.victim()).job().bestEffort());
        assertThat(after.holdings().inArray(1)).isLessThanOrEqualTo(ARRAY_CAP);
        after.holdings().jobs().stream()
                .filter(one -> !one.job().bestEffort() && one.job().sharing().inner() == 0)
                .collect(Collectors.groupingBy(one -> one.job().user()))
                .values()
                .forEach(own -> {
                    assertThat(own).hasSizeLessThanOrEqualTo(4);
                    assertThat(own.stream()
                                    .mapToLong(one -> lab.cluster()
                                            .amountsOf(one.allocation())
                                            .cores())
                                    .sum())
                            .isLessThanOrEqualTo(CORES_EACH);
                });
        if (!failures) {
            assertThat(after.reservations().values()).allMatch(late -> late.start() + 3 >= lab.now);
            auditPlan(before, forecast);
        }
    }

    private void auditGpus(Snapshot after) {
        after.holdings().jobs().stream()
                .filter(one -> one.allocation().parent() == 0
                        && one.job().sharing().timesharing().isEmpty())
                .flatMap(one -> one.allocation().parts().stream())
                .filter(part -> lab.cluster().pool(part.pool()).orElseThrow().kind() == Pool.Kind.GPU)
                .collect(Collectors.groupingBy(Allocation.Part::pool))
                .values()
                .forEach(shares -> {
                    assertThat(shares).hasSizeLessThanOrEqualTo(JOBS_PER_GPU);
                    assertThat(shares.stream()
                                    .mapToLong(part -> part.gpuMemoryMb() > 0
                                            ? part.gpuMemoryMb()
                                            : part.amount() * GPU_MB / Pool.WHOLE_GPU)
                                    .sum())
                            .isLessThanOrEqualTo(GPU_MB);
                });
    }

    /** The whole forecast must be a plan that could be carried out. */
    private void auditPlan(Snapshot before, Forecast forecast) {
        List<Audit.Use> plan = Audit.running(before, lab.now);
        for (Prediction prediction : forecast.predictions().values()) {
            Job job = before.backlog().job(prediction.job());
            Reservation reserved = before.reservations().get(prediction.job());
            if (prediction.start().isPresent()) {
                long start = prediction.start().getAsLong();
                long end = job == null
                        ? reserved.end()
                        : start
                                + job.alternatives()
                                        .get(prediction.alternative())
                                        .walltime();
                plan.add(new Audit.Use(job == null ? reserved.job() : job, start, end, prediction.allocation()));
            }
        }
        plan.removeIf(use -> use.job().bestEffort());
        plan.stream()
                .mapToLong(use -> Math.max(lab.now + 1, use.start()))
                .distinct()
                .forEach(time -> Audit.assertNothingOverbooked(lab.cluster(), plan, time));
    }
}
