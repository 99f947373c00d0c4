package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Site;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The nodes, queues and settings of the site on which a workload is replayed. All its nodes are up, and stay so. It is
 * part of the history format.
 *
 * @param tokens the size of each pool of licence tokens
 * @param jobsPerGpu 0 for no limit
 */
@RecordBuilder
public record Setup(
        List<Hardware> nodes,
        Map<String, Long> tokens,
        HoldBack holdBack,
        List<Queue> queues,
        List<Quota> quotas,
        FairShare fairShare,
        int jobsPerGpu,
        Entitlements entitlements)
        implements SetupBuilder.With {
    /** Takes the jobs of every queue that the setup does not have. */
    public static final String DEFAULT_QUEUE = "default";

    private static final String DEFAULT_POLICY = "dqn";

    public Setup {
        nodes = List.copyOf(nodes);
        tokens = Collections.unmodifiableMap(new TreeMap<>(tokens));
        quotas = List.copyOf(quotas);
        // A history of release 1.0.0 has none.
        entitlements = Objects.requireNonNullElse(entitlements, Entitlements.NONE);
        List<Queue> all = new ArrayList<>(queues);
        if (all.stream().noneMatch(queue -> queue.name().equals(DEFAULT_QUEUE))) {
            all.add(new Queue(DEFAULT_QUEUE, 0, DEFAULT_POLICY, "", true));
        }
        queues = List.copyOf(all);
    }

    /** These nodes, with one queue and nothing else set. */
    public static Setup of(List<Hardware> nodes) {
        return new Setup(nodes, Map.of(), HoldBack.NONE, List.of(), List.of(), FairShare.DEFAULT, 0, Entitlements.NONE);
    }

    /** A live site, less its dead nodes. */
    public static Setup of(Site site) {
        Cluster cluster = site.cluster();
        List<Hardware> nodes = cluster.nodes().stream()
                .filter(node -> node.availability() != Node.Availability.DEAD)
                .map(Setup::withSiteProperties)
                .toList();
        Map<String, Long> tokens = cluster.pools().stream()
                .filter(pool -> pool.kind() == Pool.Kind.TOKENS)
                .collect(Collectors.toMap(Pool::name, Pool::capacity, Long::sum));
        return of(nodes)
                .with(setup -> setup.tokens(tokens)
                        .holdBack(cluster.holdBack())
                        .queues(site.queues())
                        .quotas(site.quotas())
                        .fairShare(site.fairShare())
                        .entitlements(site.entitlements())
                        .jobsPerGpu(cluster.jobsPerGpu()));
    }

    private static Hardware withSiteProperties(Node node) {
        Hardware own = node.hardware();
        Map<String, String> properties = new TreeMap<>(own.properties());
        properties.putAll(node.properties());
        return new Hardware(own.name(), own.coresPerSocket(), own.memoryMb(), own.gpus(), properties);
    }

    /** Every queue under one policy. An empty placement is the one that the policy prefers. */
    public Setup withPolicy(String policy, String placement) {
        return withQueues(queues.stream()
                .map(queue -> new Queue(queue.name(), queue.priority(), policy, placement, true))
                .toList());
    }

    public Cluster cluster() {
        List<Node> numbered = new ArrayList<>();
        List<Pool> pools = new ArrayList<>();
        for (Hardware hardware : nodes) {
            Node node = new Node(numbered.size() + 1, hardware, hardware.properties(), Node.Availability.UP, 0);
            numbered.add(node);
            pools.addAll(Pool.of(node, pools.size() + 1));
        }
        tokens.forEach((name, count) -> pools.add(Pool.tokens(pools.size() + 1, name, count)));
        return new Cluster(numbered, pools, holdBack, jobsPerGpu);
    }

    /** Whether the planner would take a job on this cluster, if it were empty. For one thread. */
    public Predicate<TraceJob> fits(Policies policies) {
        Planner planner = new Planner(policies, PolicyRunner.DIRECT);
        Snapshot empty = workload(0).snapshot();
        Map<List<Group>, Boolean> known = new HashMap<>();
        return job -> {
            Request request = job.job().alternatives().get(0);
            return known.computeIfAbsent(
                    request.groups(), groups -> planner.misfit(empty, request).isEmpty());
        };
    }

    /** A workload with no jobs yet. Every queue is enabled, since the jobs of a history did run. */
    public Workload workload(long seed) {
        Workload workload = new Workload();
        workload.setCluster(cluster());
        workload.setQueues(queues.stream().map(queue -> queue.withEnabled(true)).toList());
        workload.setQuotas(quotas);
        workload.setEntitlements(entitlements);
        workload.setFairShare(fairShare);
        workload.setSeed(seed);
        return workload;
    }
}
