package dev.oarlock.server.state;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every node and pool that there has been, since old jobs refer to them. Immutable. */
public final class Nodes {
    public static final Nodes NONE = new Nodes();

    /** The node id of the pools of licence tokens, which no node has. */
    public static final int TOKEN_HOLDER = 0;

    private LongTree<NodeRow> byId = LongTree.empty();
    private HashTree<String, Integer> byName = HashTree.empty();
    private LongTree<PoolRow> pools = LongTree.empty();
    private IdIndex poolsByNode = IdIndex.EMPTY;
    private IdIndex byPauseEnd = IdIndex.EMPTY;
    private IdIndex bySilence = IdIndex.EMPTY;

    private Nodes() {}

    private Nodes(Nodes from) {
        byId = from.byId;
        byName = from.byName;
        pools = from.pools;
        poolsByNode = from.poolsByNode;
        byPauseEnd = from.byPauseEnd;
        bySilence = from.bySilence;
    }

    public Nodes with(NodeRow node) {
        NodeRow known = byId.get(node.id());
        NodeStatus before = known == null ? NodeStatus.NEW : known.status();
        Nodes next = new Nodes(this);
        next.byId = byId.with(node.id(), node);
        next.byName = known == null ? byName.with(node.name(), node.id()) : byName;
        next.byPauseEnd = byPauseEnd.moved(node.id(), pauseKeys(before), pauseKeys(node.status()));
        next.bySilence = bySilence.moved(node.id(), silenceKeys(before), silenceKeys(node.status()));
        return next;
    }

    public Nodes with(PoolRow pool) {
        Nodes next = new Nodes(this);
        next.pools = pools.with(pool.id(), pool);
        next.poolsByNode = poolsByNode.moved(pool.id(), List.of(), List.of(pool.node()));
        return next;
    }

    private static List<Long> pauseKeys(NodeStatus status) {
        return Stream.ofNullable(status.launches().pausedUntil()).toList();
    }

    private static List<Long> silenceKeys(NodeStatus status) {
        boolean watched = status.mode() == NodeStatus.Mode.ALIVE && !status.asleep();
        return watched ? Stream.ofNullable(status.silentSince()).toList() : List.of();
    }

    /** By id, without those that were removed. */
    public List<NodeRow> all() {
        return byId.values().stream().filter(Nodes::exists).toList();
    }

    public NodeRow node(int id) {
        return Objects.requireNonNull(byId.get(id), "no such node");
    }

    public Optional<NodeRow> named(String name) {
        return everNamed(name).filter(Nodes::exists);
    }

    /** By a name as people type it: in any letter case, and with or without its domain, if that leaves only one. */
    public Optional<NodeRow> called(String typed) {
        return named(typed).or(() -> {
            String name = typed.toLowerCase(Locale.ROOT) + ".";
            List<NodeRow> alike = all().stream()
                    .filter(node -> {
                        String own = node.name().toLowerCase(Locale.ROOT) + ".";
                        return own.startsWith(name) || name.startsWith(own);
                    })
                    .toList();
            return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
        });
    }

    /** The same, but refuses an unknown name, and names the nearest. */
    public NodeRow require(String typed) {
        return called(typed)
                .orElseThrow(() -> Refusal.notFound("there is no host " + Excerpt.of(typed) + "; "
                        + Spelling.hint(typed, all().stream().map(NodeRow::name).toList())));
    }

    /** Also a node that was removed. */
    public Optional<NodeRow> everNamed(String name) {
        return Optional.ofNullable(byName.get(name)).map(this::node);
    }

    /** The node that has or had this core. It costs O(pools). */
    public Optional<NodeRow> withResource(long id) {
        return pools.values().stream()
                .filter(pool -> pool.kind() == Pool.Kind.CORES)
                .filter(pool -> id >= pool.numbering().resource()
                        && id < pool.numbering().resource() + pool.capacity())
                .findFirst()
                .map(pool -> node(pool.node()));
    }

    private static boolean exists(NodeRow node) {
        return node.status().mode() != NodeStatus.Mode.REMOVED;
    }

    public PoolRow pool(int id) {
        return Objects.requireNonNull(pools.get(id), "no such pool");
    }

    /** Of a GPU's pool, as filters see it. */
    public String gpuModelOf(PoolRow pool) {
        NodeRow node = node(pool.node());
        return node.hardware().gpus().stream()
                .filter(gpu -> gpu.uuid().equals(pool.name()))
                .findFirst()
                .map(gpu -> node.planned(0).property(Node.GPU_MODEL, gpu))
                .orElse("unknown");
    }

    /** The present pools of a node, by id.  */
    public List<PoolRow> poolsOf(int node) {
        return everPoolsOf(node).stream().filter(pool -> !pool.retired()).toList();
    }

    /** Also the retired ones. */
    public List<PoolRow> everPoolsOf(int node) {
        return poolsByNode.ids(node).stream().map(id -> pool(id.intValue())).toList();
    }

    public long firstPauseEnd() {
        return byPauseEnd.firstKey();
    }

    public List<NodeRow> pausedUntilAtMost(long time) {
        return resolve(byPauseEnd.idsUpTo(time, Integer.MAX_VALUE));
    }

    /** When the node that has been Suspected for longest fell silent, or {@code Long.MAX_VALUE}. */
    public long firstSilence() {
        return bySilence.firstKey();
    }

    public List<NodeRow> silentSinceAtMost(long time) {
        return resolve(bySilence.idsUpTo(time, Integer.MAX_VALUE));
    }

    private List<NodeRow> resolve(List<Long> ids) {
        return ids.stream().map(id -> node(id.intValue())).toList();
    }

    public Amounts amountsOf(Run run) {
        Amounts total = Amounts.NONE;
        for (Run.Grant grant : run.grants()) {
            total = total.plus(
                    switch (pool(grant.pool()).kind()) {
                        case CORES -> new Amounts(grant.amount(), 0, 0);
                        case GPU -> new Amounts(0, grant.amount(), 0);
                        case MEMORY -> new Amounts(0, 0, grant.amount());
                        case TOKENS -> Amounts.NONE;
                    });
        }
        return total;
    }

    /** What a run has on each of its nodes, by name and number. */
    public List<RunSpec.HostShare> hostsOf(Run run) {
        Map<Integer, List<Run.Grant>> byNode = run.grants().stream()
                .filter(grant -> grant.node() != TOKEN_HOLDER)
                .collect(Collectors.groupingBy(Run.Grant::node, LinkedHashMap::new, Collectors.toList()));
        List<RunSpec.HostShare> hosts = new ArrayList<>();
        byNode.forEach((node, grants) -> hosts.add(host(node(node), grants)));
        return hosts;
    }

    private RunSpec.HostShare host(NodeRow node, List<Run.Grant> grants) {
        List<RunSpec.BoundCore> cores = new ArrayList<>();
        List<RunSpec.BoundGpu> gpus = new ArrayList<>();
        long memoryMb = 0;
        for (Run.Grant grant : grants) {
            PoolRow pool = pool(grant.pool());
            switch (pool.kind()) {
                case CORES ->
                    IntStream.range(0, (int) grant.amount())
                            .forEach(core -> cores.add(pool.core(grant.firstCore() + core)));
                case GPU -> gpus.add(new RunSpec.BoundGpu(pool.index(), pool.name(), (int) grant.amount()));
                case MEMORY -> memoryMb += grant.amount();
                case TOKENS -> {}
            }
        }
        cores.sort(Comparator.comparingInt(RunSpec.BoundCore::number));
        gpus.sort(Comparator.comparingInt(RunSpec.BoundGpu::index));
        return new RunSpec.HostShare(node.name(), cores, gpus, memoryMb, node.allProperties());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Nodes that && byId.equals(that.byId) && pools.equals(that.pools);
    }

    @Override
    public int hashCode() {
        return Objects.hash(byId, pools);
    }

    @Override
    public String toString() {
        return byId + " " + pools;
    }
}
