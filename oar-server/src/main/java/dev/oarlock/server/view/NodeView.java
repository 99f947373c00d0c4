package dev.oarlock.server.view;

import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.State;
import dev.oarlock.server.usage.Utilisation;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node as every command and route sees it: what it has, which jobs hold that, and what it is really doing. */
public final class NodeView {
    /**
     * One device.
     *
     * @param held the thousandths of it that jobs hold
     * @param load with nulls for what is not measured
     * @param drained why it takes no new jobs, or empty
     * @param faulty a health check drained it, which no administrator can lift
     */
    public record GpuView(
            Hardware.Gpu device, long held, List<Long> jobs, GpuLoad load, String drained, boolean faulty) {
        public int index() {
            return device.index();
        }

        /** From 0 to 1, like how busy it is. */
        public double allocated() {
            return (double) held / Pool.WHOLE_GPU;
        }

        public @Nullable Double busy() {
            return load.busy() == null ? null : rounded(load.busy());
        }

        public @Nullable Double watts() {
            return load.watts() == null ? null : rounded(load.watts());
        }
    }

    private record JobGrant(long job, Run.Grant grant, boolean inner) {}

    private final NodeRow node;
    private final State state;
    private final Utilisation utilisation;
    private @Nullable Map<Integer, List<JobGrant>> byPool;

    NodeView(NodeRow node, State state, Utilisation utilisation) {
        this.node = node;
        this.state = state;
        this.utilisation = utilisation;
    }

    NodeRow row() {
        return node;
    }

    public String name() {
        return node.name();
    }

    public Hardware hardware() {
        return node.hardware();
    }

    /** Whether the hardware was declared and not found. */
    public boolean isVirtual() {
        return node.virtual();
    }

    /** OAR's name: Alive, Absent, Suspected or Dead. */
    public String state() {
        return node.status().state();
    }

    /** Why it takes no new jobs, or empty if it does. */
    public String reason() {
        return node.status().reason();
    }

    public boolean isConnected() {
        return node.status().connected();
    }

    public boolean isDrained() {
        return node.status().drained();
    }

    /** Powered off to save energy, and ready to be woken for a job. */
    public boolean isOnStandby() {
        return node.status().asleep() && node.status().mode() == NodeStatus.Mode.ALIVE;
    }

    /** The limits that a job here can overstep. */
    public List<String> unenforced() {
        return node.unenforced();
    }

    /** Every property that filters see. */
    public Map<String, String> properties() {
        return node.allProperties();
    }

    /** The last that it reported, if it is connected. */
    public Optional<NodeLoad> load() {
        return utilisation.load(node);
    }

    public List<Long> jobs() {
        return state.jobs().onNode(node.id()).stream().map(JobRecord::id).toList();
    }

    /** What jobs hold, in cores, megabytes or thousandths of a GPU. */
    public long held(Pool.Kind kind) {
        return pools(kind).mapToLong(this::held).sum();
    }

    /** What a job could get, in the same units: nothing of a node that takes none, or has no core left to go with it. */
    public long free(Pool.Kind kind) {
        return takesJobs()
                        && (kind != Pool.Kind.GPU
                                || (unheld(Pool.Kind.CORES) > 0
                                        && (unheld(Pool.Kind.MEMORY) > 0
                                                || hardware().memoryMb() == 0)))
                ? unheld(kind)
                : 0;
    }

    /** At once, or when it has been woken. */
    public boolean takesJobs() {
        return !isDrained() && (reason().isEmpty() || isOnStandby());
    }

    private long unheld(Pool.Kind kind) {
        return pools(kind)
                .filter(pool -> !pool.drain().isOn())
                .mapToLong(pool -> pool.capacity() - held(pool))
                .sum();
    }

    /** Its cores, in order. */
    public Stream<Resource> resources() {
        return pools(Pool.Kind.CORES)
                .flatMap(pool -> IntStream.range(0, (int) pool.capacity())
                        .mapToObj(place -> new Resource(
                                this,
                                pool.core(place),
                                holders(
                                        pool,
                                        grant -> place >= grant.firstCore()
                                                && place < grant.firstCore() + grant.amount()))));
    }

    public int cores() {
        return hardware().cores();
    }

    public @Nullable Double busyCores() {
        return load().map(use -> rounded(use.cores())).orElse(null);
    }

    public @Nullable Long usedMemoryMb() {
        return load().map(NodeLoad::memoryMb).orElse(null);
    }

    /** Measurements are good for three decimals at most. */
    static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }

    /** By index. */
    public List<GpuView> gpus() {
        List<GpuLoad> loads = load().map(NodeLoad::gpus).orElse(List.of());
        return pools(Pool.Kind.GPU)
                .sorted(Comparator.comparingInt(PoolRow::index))
                .map(pool -> gpu(pool, loads))
                .toList();
    }

    /** Why the node, or one of its GPUs, takes no new jobs. */
    public Stream<String> troubles() {
        return Stream.concat(
                Stream.of(reason()).filter(reason -> !reason.isEmpty()),
                pools(Pool.Kind.GPU)
                        .filter(pool -> pool.drain().isOn())
                        .map(pool -> "GPU " + pool.index() + " drained: "
                                + pool.drain().reason()));
    }

    private GpuView gpu(PoolRow pool, List<GpuLoad> loads) {
        GpuLoad load = loads.stream()
                .filter(one -> one.uuid().equals(pool.name()))
                .findFirst()
                .orElse(new GpuLoad(pool.name(), null, null, null));
        Drain drain = pool.drain();
        return new GpuView(
                hardware().gpus().get(pool.index()),
                held(pool),
                holders(pool, grant -> true),
                load,
                drain.reason(),
                drain.byHealth() != null);
    }

    private Stream<PoolRow> pools(Pool.Kind kind) {
        return state.nodes().poolsOf(node.id()).stream().filter(pool -> pool.kind() == kind);
    }

    /** An inner job lies within what its container holds, and jobs that share time hold the same things. */
    private long held(PoolRow pool) {
        long sum = holdings(pool)
                .filter(holding -> !holding.inner())
                .mapToLong(holding -> holding.grant().amount())
                .sum();
        return Math.min(pool.capacity(), sum);
    }

    private List<Long> holders(PoolRow pool, Predicate<Run.Grant> wanted) {
        return holdings(pool)
                .filter(holding -> wanted.test(holding.grant()))
                .map(JobGrant::job)
                .toList();
    }

    private Stream<JobGrant> holdings(PoolRow pool) {
        if (byPool == null) {
            byPool = state.jobs().onNode(node.id()).stream()
                    .flatMap(job -> job.requireRun().grants().stream()
                            .filter(grant -> grant.node() == node.id())
                            .map(grant -> new JobGrant(
                                    job.id(), grant, job.requireRun().parent() != null)))
                    .collect(Collectors.groupingBy(holding -> holding.grant().pool()));
        }
        return byPool.getOrDefault(pool.id(), List.of()).stream();
    }
}
