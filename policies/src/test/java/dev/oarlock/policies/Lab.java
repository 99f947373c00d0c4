package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster with a clock, which applies the planner's cycles as a controller would. */
final class Lab {
    static final long T0 = 1_900_000_000;
    static final long HOUR = 3600;
    static final Policies SHIPPED = Policies.onClassPath();

    private static final String FOUR_NODES = """
            name,cpus,cores,memory_mb,gpus,gpu_model,rack
            node1,2,8,8192,0,,r1
            node2,2,8,8192,0,,r1
            node3,2,8,8192,0,,r2
            node4,2,8,8192,2,A100,r2
            """;

    final Workload workload = new Workload();
    final Planner planner;
    long now = T0;
    private final RequestBinder binder;
    private long lastId;

    /** Four nodes of two sockets with four cores each, in two racks. The last has two GPUs. There are three tokens. */
    Lab(String policy) {
        this(policy, ClusterFile.parse(FOUR_NODES), SHIPPED);
    }

    Lab(Policy policy) {
        this(policy.name(), ClusterFile.parse(FOUR_NODES), SHIPPED.plus(List.of(policy), List.of()));
    }

    Lab(String policy, List<Hardware> hardware, Policies policies) {
        planner = new Planner(policies, PolicyRunner.DIRECT);
        Cluster plain = Cluster.of(hardware);
        List<Pool> pools = new ArrayList<>(plain.pools());
        pools.add(Pool.tokens(pools.size() + 1, "licence", 3));
        workload.setCluster(new Cluster(plain.nodes(), pools, HoldBack.NONE));
        queues(new Queue("default", 2, policy, "first", true));
        binder = new RequestBinder(
                Vocabulary.ofCluster(
                        Map.of("rack", Vocabulary.Type.TEXT),
                        Map.of(),
                        List.of("licence"),
                        hardware.stream()
                                .map(host -> Map.of("host", host.name()))
                                .toList()),
                notice -> {});
    }

    Snapshot snapshot() {
        return workload.snapshot();
    }

    Cluster cluster() {
        return snapshot().cluster();
    }

    void queues(Queue... queues) {
        workload.setQueues(List.of(queues));
    }

    void set(int node, Node.Availability availability) {
        List<Node> nodes = cluster().nodes().stream()
                .map(old ->
                        old.id() == node ? new Node(node, old.hardware(), old.properties(), availability, 120) : old)
                .toList();
        workload.setCluster(new Cluster(
                nodes, cluster().pools(), cluster().holdBack(), cluster().jobsPerGpu()));
    }

    /** An hour, unless the text has a walltime. */
    Request request(String text) {
        Request request = binder.bind(Request.parse(text, notice -> {}));
        return request.hasWalltime() ? request : request.withWalltime(HOUR);
    }

    /** Alternatives are joined by " or ". */
    Job.Builder job(String user, String requests) {
        return Job.builder(
                ++lastId,
                user,
                now,
                Stream.of(requests.split(" or ", -1)).map(this::request).toList());
    }

    Job.Builder job(String requests) {
        return job("ada", requests);
    }

    long submit(Job.Builder builder) {
        Job job = builder.build();
        workload.put(job);
        return job.id();
    }

    long submit(String requests) {
        return submit(job(requests));
    }

    /** Submits a job that must start at once. */
    long run(Job.Builder builder) {
        long id = submit(builder);
        assertThat(started()).contains(id);
        return id;
    }

    long run(String requests) {
        return run(job(requests));
    }

    Acceptance ask(Job.Builder builder, long in) {
        Acceptance answer = planner.reserve(snapshot(), now, builder.build(), now + in);
        if (answer instanceof Acceptance.Accepted accepted) {
            workload.put(accepted.reservation());
        }
        return answer;
    }

    long reserve(Job.Builder builder, long in) {
        return ((Acceptance.Accepted) ask(builder, in)).reservation().id();
    }

    Cycle cycle() {
        Cycle cycle = planner.cycle(snapshot(), now);
        cycle.applyTo(workload, now);
        cycle.preemptions().forEach(preemption -> finish(preemption.victim()));
        return cycle;
    }

    /** Runs a cycle in which no policy may fail. */
    List<Long> started() {
        Cycle cycle = cycle();
        assertThat(cycle.fallbacks()).isEmpty();
        return cycle.starts().stream().map(start -> start.job().id()).toList();
    }

    void finish(long job) {
        Running running = snapshot().holdings().job(job);
        workload.put(new Running(running.job(), running.start(), running.end(), running.allocation(), true));
    }

    void end(long job) {
        workload.remove(job);
    }

    Prediction predict(long job) {
        return planner.forecast(snapshot(), now).predictions().get(job);
    }

    /** The kind of reason, and the predicted start in hours from the beginning. */
    String outlook(long job) {
        Prediction prediction = predict(job);
        OptionalLong start = prediction.start();
        return prediction.reason().kind()
                + (start.isEmpty() ? "" : String.format(Locale.ROOT, " %.2f", (start.getAsLong() - T0) / 3600.0));
    }

    String why(long job) {
        return planner.explain(snapshot(), now, job).orElseThrow().text(ZoneOffset.UTC, now);
    }

    /** Such as {@code node4:2+1,3072M,0:1000}: cores by socket, memory, and thousandths by GPU. */
    String placed(long job) {
        List<String> hosts = new ArrayList<>();
        cluster().vectors(snapshot().holdings().job(job).allocation()).forEach((host, amounts) -> {
            if (!host.isNode()) {
                hosts.add("tokens:" + Arrays.stream(amounts).sum());
                return;
            }
            StringBuilder text = new StringBuilder(host.node().name() + ":");
            text.append(Arrays.stream(amounts, 0, host.sockets())
                    .mapToObj(Long::toString)
                    .collect(Collectors.joining("+")));
            text.append(",").append(amounts[host.memorySlot()]).append("M");
            for (int gpu = 0; gpu < host.gpus(); gpu++) {
                text.append(amounts[host.gpuSlot(gpu)] == 0 ? "" : "," + gpu + ":" + amounts[host.gpuSlot(gpu)]);
            }
            hosts.add(text.toString());
        });
        return String.join(" ", hosts);
    }

    String hosts(long job) {
        return cluster().nodesOf(snapshot().holdings().job(job).allocation()).stream()
                .map(Node::name)
                .collect(Collectors.joining(" "));
    }
}
