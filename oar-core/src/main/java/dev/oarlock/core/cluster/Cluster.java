package dev.oarlock.core.cluster;

import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The nodes and their pools at one moment. Immutable. */
public final class Cluster {
    public static final Cluster EMPTY = new Cluster(List.of(), List.of(), HoldBack.NONE);

    private final List<Node> nodes;
    private final List<Pool> pools;
    private final HoldBack holdBack;
    private final int jobsPerGpu;
    private final Host[] hosts;
    private final Map<Integer, Host> hostsByNode = new HashMap<>();
    private final Map<Integer, Slot> slotsByPool = new HashMap<>();
    private final BitSet up = new BitSet();
    private final BitSet inService = new BitSet();
    private final BitSet existing = new BitSet();
    private final BitSet withDrainedPools = new BitSet();
    private final Set<String> owners = new HashSet<>();
    private final Amounts capacity;
    private final int mostSlots;
    private final boolean allInService;

    private record Slot(Host host, int slot) {}

    public Cluster(List<Node> nodes, List<Pool> pools, HoldBack holdBack) {
        this(nodes, pools, holdBack, 0);
    }

    /** With a limit on the jobs that share a GPU, they may also ask for its memory, and are spread by load. */
    public Cluster(List<Node> nodes, List<Pool> pools, HoldBack holdBack, int jobsPerGpu) {
        this.jobsPerGpu = jobsPerGpu;
        this.nodes = nodes.stream().sorted(Comparator.comparingInt(Node::id)).toList();
        this.pools = pools.stream().sorted(Comparator.comparingInt(Pool::id)).toList();
        this.holdBack = holdBack;
        Map<Integer, List<Pool>> byNode = new HashMap<>();
        List<Pool> tokens = new ArrayList<>();
        for (Pool pool : this.pools) {
            if (pool.kind() == Pool.Kind.TOKENS) {
                tokens.add(pool);
            } else {
                byNode.computeIfAbsent(pool.node(), id -> new ArrayList<>()).add(pool);
            }
        }
        hosts = new Host[nodes.size() + 1];
        for (int index = 0; index < nodes.size(); index++) {
            Node node = this.nodes.get(index);
            hosts[index] = new Host(index, node, byNode.getOrDefault(node.id(), List.of()), jobsPerGpu);
            hostsByNode.put(node.id(), hosts[index]);
            Optional.ofNullable(node.property(Node.OWNED_BY)).map(Spelling::key).ifPresent(owners::add);
        }
        hosts[nodes.size()] = new Host(nodes.size(), null, tokens, 0);
        Amounts total = Amounts.NONE;
        for (Host host : hosts) {
            index(host);
            total = existing.get(host.index()) ? total.plus(host.amountsIn(host.capacity())) : total;
        }
        capacity = total;
        allInService = inService.equals(existing) && withDrainedPools.isEmpty();
        mostSlots = Arrays.stream(hosts).mapToInt(Host::slots).max().orElse(1);
    }

    private void index(Host host) {
        Node.Availability availability = host.availability();
        up.set(host.index(), availability == Node.Availability.UP);
        inService.set(host.index(), up.get(host.index()) || availability == Node.Availability.ASLEEP);
        existing.set(host.index(), availability != Node.Availability.DEAD);
        for (int slot = 0; slot < host.slots(); slot++) {
            if (host.hasPool(slot)) {
                slotsByPool.put(host.pool(slot).id(), new Slot(host, slot));
            }
            if (host.isDrained(slot)) {
                withDrainedPools.set(host.index());
            }
        }
    }

    /** These hosts, all up, with nodes and pools numbered from 1 in order. */
    public static Cluster of(List<Hardware> hardware) {
        List<Node> nodes = new ArrayList<>();
        List<Pool> pools = new ArrayList<>();
        for (Hardware one : hardware) {
            Node node = Node.up(nodes.size() + 1, one);
            nodes.add(node);
            pools.addAll(Pool.of(node, pools.size() + 1));
        }
        return new Cluster(nodes, pools, HoldBack.NONE);
    }

    /** In the order of their ids. */
    public List<Node> nodes() {
        return nodes;
    }

    public List<Pool> pools() {
        return pools;
    }

    public HoldBack holdBack() {
        return holdBack;
    }

    /** The projects that own nodes, each by its {@link Spelling#key}. It must not be changed. */
    public Set<String> owners() {
        return owners;
    }

    /** 0 if there is no limit. */
    public int jobsPerGpu() {
        return jobsPerGpu;
    }

    /** What all the nodes that are not dead have together. */
    public Amounts capacity() {
        return capacity;
    }

    /** The mean of the parts of the cluster's cores, GPUs and memory that some amounts are, among those that it has. */
    public double partOfWhole(Amounts amounts) {
        return partOfWhole((double) amounts.cores(), (double) amounts.gpuThousandths(), (double) amounts.memoryMb());
    }

    public double partOfWhole(double cores, double gpuThousandths, double memoryMb) {
        double sum = cores / Math.max(1, capacity.cores());
        sum += capacity.gpuThousandths() == 0 ? 0 : gpuThousandths / capacity.gpuThousandths();
        sum += capacity.memoryMb() == 0 ? 0 : memoryMb / capacity.memoryMb();
        return sum / (1 + Long.signum(capacity.gpuThousandths()) + Long.signum(capacity.memoryMb()));
    }

    public Optional<Node> node(int id) {
        return hostOf(id).map(Host::node);
    }

    public Optional<Pool> pool(int id) {
        return Optional.ofNullable(slotsByPool.get(id)).map(at -> at.host.pool(at.slot));
    }

    /** The nodes that an allocation lies on, in its order. */
    public List<Node> nodesOf(Allocation allocation) {
        return vectors(allocation).keySet().stream()
                .filter(Host::isNode)
                .map(Host::node)
                .toList();
    }

    public Amounts amountsOf(Allocation allocation) {
        long cores = 0;
        long gpu = 0;
        long memory = 0;
        for (Allocation.Part part : allocation.parts()) {
            Slot at = slotsByPool.get(part.pool());
            Pool.Kind kind = at == null ? null : at.host.pool(at.slot).kind();
            cores += kind == Pool.Kind.CORES ? part.amount() : 0;
            gpu += kind == Pool.Kind.GPU ? part.amount() : 0;
            memory += kind == Pool.Kind.MEMORY ? part.amount() : 0;
        }
        return new Amounts(cores, gpu, memory);
    }

    /** An allocation as a vector for each of its hosts, in its order. Pools that no longer exist are left out. */
    public Map<Host, long[]> vectors(Allocation allocation) {
        Map<Host, long[]> vectors = new LinkedHashMap<>(4);
        for (Allocation.Part part : allocation.parts()) {
            Slot at = slotsByPool.get(part.pool());
            if (at != null) {
                long[] vector = vectors.computeIfAbsent(at.host, host -> new long[host.slots()]);
                if (at.host.balancesGpus() && at.host.kind(at.slot) == Pool.Kind.GPU) {
                    at.host.addGpu(vector, at.slot - at.host.gpuSlot(0), part.amount(), part.gpuMemoryMb());
                } else {
                    vector[at.slot] += part.amount();
                }
            }
        }
        return vectors;
    }

    /** The number of nodes, and one for the tokens. */
    public int hostCount() {
        return hosts.length;
    }

    public Host host(int index) {
        return hosts[index];
    }

    public Optional<Host> hostOf(int node) {
        return Optional.ofNullable(hostsByNode.get(node));
    }

    public Host tokens() {
        return hosts[hosts.length - 1];
    }

    /** The length of a vector that is long enough for any host. */
    public int mostSlots() {
        return mostSlots;
    }

    /** The indexes of the hosts that can start a job now. Like the other sets here, it must not be changed. */
    public BitSet up() {
        return up;
    }

    /** The hosts that are up or asleep. */
    public BitSet inService() {
        return inService;
    }

    /** The hosts that are not dead. */
    public BitSet existing() {
        return existing;
    }

    public BitSet withDrainedPools() {
        return withDrainedPools;
    }

    /** Whether no node is down and no pool is drained. */
    public boolean isAllInService() {
        return allInService;
    }

    /** The slot of a pool of tokens on {@link #tokens}, or -1 if there is none of that name. */
    public int tokenSlot(String name) {
        Host tokens = tokens();
        for (int slot = 0; slot < tokens.slots(); slot++) {
            if (tokens.hasPool(slot) && tokens.pool(slot).name().equals(name)) {
                return slot;
            }
        }
        return -1;
    }

    /** Whether the two differ only in which nodes are up, down or asleep, and in which pools are drained. */
    public boolean hasMakeUpOf(Cluster other) {
        if (!holdBack.equals(other.holdBack) || !existing.equals(other.existing) || !hasLayoutOf(other)) {
            return false;
        }
        for (int at = 0; at < nodes.size(); at++) {
            Node node = nodes.get(at);
            if (!node.hardware().equals(other.nodes.get(at).hardware())
                    || !node.properties().equals(other.nodes.get(at).properties())) {
                return false;
            }
        }
        return pools.stream()
                .filter(pool -> pool.kind() == Pool.Kind.TOKENS)
                .allMatch(pool -> tokenSlot(pool.name()) == other.tokenSlot(pool.name()));
    }

    /** Whether a vector means the same in both clusters. */
    public boolean hasLayoutOf(Cluster other) {
        return hosts.length == other.hosts.length
                && Arrays.stream(hosts).allMatch(host -> host.hasLayoutOf(other.hosts[host.index()]));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Cluster that
                && nodes.equals(that.nodes)
                && pools.equals(that.pools)
                && holdBack.equals(that.holdBack)
                && jobsPerGpu == that.jobsPerGpu;
    }

    @Override
    public int hashCode() {
        return Objects.hash(nodes, pools, holdBack, jobsPerGpu);
    }

    @Override
    public String toString() {
        return "Cluster" + nodes + pools + holdBack;
    }
}
