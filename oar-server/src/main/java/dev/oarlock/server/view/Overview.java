package dev.oarlock.server.view;

import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster at a glance, for the web page, the metrics and {@code oar top}. Null stands for what is not measured. */
public record Overview(long now, Totals totals, List<NodeUse> nodes, List<QueueUse> queues) {
    /** The capacities are those of the nodes that are Alive. */
    public record Totals(
            int nodes,
            int nodesUp,
            long cores,
            long allocatedCores,
            @Nullable Double busyCores,
            long gpus,
            double allocatedGpus,
            @Nullable Double busyGpus,
            int running,
            int waiting) {}

    /** A node, and the jobs that hold any of it. The reason is why it takes no new ones, or empty. */
    public record NodeUse(
            String name,
            String state,
            String reason,
            int cores,
            long allocatedCores,
            @Nullable Double busyCores,
            long memoryMb,
            long allocatedMemoryMb,
            @Nullable Long usedMemoryMb,
            List<GpuUse> gpus,
            List<Long> jobs) {}

    /** A device. What is allocated and what is busy both go from 0 to 1. */
    public record GpuUse(
            int index,
            String model,
            double allocated,
            @Nullable Double busy,
            @Nullable Long usedMemoryMb,
            @Nullable Double watts,
            String drained,
            List<Long> jobs) {}

    /** Held jobs count as waiting. */
    public record QueueUse(String name, int priority, String policy, boolean enabled, int running, int waiting) {}

    public static Overview of(SchedulerService service) {
        State state = service.state();
        List<NodeUse> nodes = state.nodes().all().stream()
                .sorted(Comparator.comparing(NodeRow::name, Overview::compareNames))
                .map(node -> node(node, state, service.utilisation().load(node).orElse(null)))
                .toList();
        List<QueueUse> queues = queues(state);
        return new Overview(service.now(), totals(nodes, queues), nodes, queues);
    }

    /** Puts node2 before node10. */
    static int compareNames(String one, String other) {
        int common = Math.max(0, Arrays.mismatch(one.toCharArray(), other.toCharArray()));
        int longer = Integer.compare(digitsFrom(one, common), digitsFrom(other, common));
        return longer != 0 ? longer : one.compareTo(other);
    }

    private static int digitsFrom(String name, int start) {
        int end = start;
        while (end < name.length() && Character.isDigit(name.charAt(end))) {
            end++;
        }
        return end - start;
    }

    private static NodeUse node(NodeRow node, State state, @Nullable NodeLoad load) {
        List<JobRecord> jobs = state.jobs().onNode(node.id());
        Map<Integer, Long> held = new HashMap<>();
        Map<Integer, List<Long>> holders = new HashMap<>();
        for (JobRecord job : jobs) {
            Run run = job.requireRun();
            for (Run.Grant grant : run.grants()) {
                if (grant.node() == node.id()) {
                    // An inner job lies within what its container holds.
                    held.merge(grant.pool(), run.parent() == null ? grant.amount() : 0, Long::sum);
                    holders.computeIfAbsent(grant.pool(), pool -> new ArrayList<>())
                            .add(job.id());
                }
            }
        }
        long cores = 0;
        long memoryMb = 0;
        List<GpuUse> gpus = new ArrayList<>();
        for (PoolRow pool : state.nodes().poolsOf(node.id())) {
            // Jobs that share time hold the same things.
            long amount = Math.min(pool.capacity(), held.getOrDefault(pool.id(), 0L));
            switch (pool.kind()) {
                case CORES -> cores += amount;
                case MEMORY -> memoryMb += amount;
                case GPU -> gpus.add(gpu(node, pool, amount, holders.getOrDefault(pool.id(), List.of()), load));
                case TOKENS -> {}
            }
        }
        gpus.sort(Comparator.comparingInt(GpuUse::index));
        return new NodeUse(
                node.name(),
                node.status().state(),
                node.status().reason(),
                node.hardware().cores(),
                cores,
                load == null ? null : rounded(load.cores()),
                node.hardware().memoryMb(),
                memoryMb,
                load == null ? null : load.memoryMb(),
                gpus,
                jobs.stream().map(JobRecord::id).toList());
    }

    private static GpuUse gpu(NodeRow node, PoolRow pool, long amount, List<Long> jobs, @Nullable NodeLoad load) {
        Optional<GpuLoad> use = Stream.ofNullable(load)
                .flatMap(whole -> whole.gpus().stream())
                .filter(gpu -> gpu.uuid().equals(pool.name()))
                .findFirst();
        return new GpuUse(
                pool.index(),
                node.hardware().gpus().get(pool.index()).model(),
                (double) amount / Pool.WHOLE_GPU,
                use.map(GpuLoad::busy).map(Overview::rounded).orElse(null),
                use.map(GpuLoad::memoryMb).orElse(null),
                use.map(GpuLoad::watts).map(Overview::rounded).orElse(null),
                pool.drain().reason(),
                jobs);
    }

    private static List<QueueUse> queues(State state) {
        Map<String, Integer> running = new HashMap<>();
        Map<String, Integer> waiting = new HashMap<>();
        for (JobRecord job : state.jobs().all()) {
            (job.state().holdsResources() ? running : waiting)
                    .merge(job.demand().queue(), 1, Integer::sum);
        }
        return state.rules().queues().stream()
                .map(queue -> new QueueUse(
                        queue.name(),
                        queue.priority(),
                        queue.policy(),
                        queue.enabled(),
                        running.getOrDefault(queue.name(), 0),
                        waiting.getOrDefault(queue.name(), 0)))
                .toList();
    }

    private static Totals totals(List<NodeUse> nodes, List<QueueUse> queues) {
        List<NodeUse> up =
                nodes.stream().filter(node -> node.state().equals("Alive")).toList();
        List<GpuUse> gpus = up.stream().flatMap(node -> node.gpus().stream()).toList();
        return new Totals(
                nodes.size(),
                up.size(),
                up.stream().mapToLong(NodeUse::cores).sum(),
                up.stream().mapToLong(NodeUse::allocatedCores).sum(),
                sumOfKnown(up, NodeUse::busyCores),
                gpus.size(),
                rounded(gpus.stream().mapToDouble(GpuUse::allocated).sum()),
                sumOfKnown(gpus, GpuUse::busy),
                queues.stream().mapToInt(QueueUse::running).sum(),
                queues.stream().mapToInt(QueueUse::waiting).sum());
    }

    private static <T> @Nullable Double sumOfKnown(List<T> things, Function<T, @Nullable Double> measure) {
        Double sum = null;
        for (T thing : things) {
            Double value = measure.apply(thing);
            if (value != null) {
                sum = sum == null ? value : rounded(sum + value);
            }
        }
        return sum;
    }

    private static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }
}
