package dev.oarlock.core.cluster;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The pools of one node, laid out as the slots of a vector: the sockets, then the memory, then the GPUs. Planning
 * counts in such vectors. The cluster's tokens make one more host, which has no node and only token slots.
 *
 * <p>Where the site limits the jobs on a GPU, each device has two more slots: its memory, and its seats for jobs. They
 * are no pools, but go with the GPU's. Other sites' vectors stay short.
 */
public final class Host {
    private final int index;
    private final @Nullable Node node;
    private final @Nullable Pool[] pools;
    private final long[] capacity;
    private final int sockets;
    private final int gpus;
    private final long cores;
    private final int jobsPerGpu;
    private final int[] gpuSockets;
    private final boolean evenlyLinked;

    Host(int index, @Nullable Node node, List<Pool> own, int jobsPerGpu) {
        this.index = index;
        this.node = node;
        List<@Nullable Pool> slots = new ArrayList<>(ofKind(own, Pool.Kind.CORES));
        sockets = slots.size();
        List<Pool> memory = ofKind(own, Pool.Kind.MEMORY);
        slots.add(memory.isEmpty() ? null : memory.get(0));
        slots.addAll(ofKind(own, Pool.Kind.GPU));
        gpus = slots.size() - sockets - 1;
        slots.addAll(ofKind(own, Pool.Kind.TOKENS));
        this.jobsPerGpu = gpus == 0 ? 0 : jobsPerGpu;
        slots.addAll(Collections.nCopies(balancesGpus() ? 2 * gpus : 0, null));
        pools = slots.toArray(new Pool[0]);
        capacity = slots.stream()
                .mapToLong(pool -> pool == null ? 0 : pool.capacity())
                .toArray();
        cores = coresIn(capacity);
        gpuSockets = new int[gpus];
        boolean even = true;
        for (int gpu = 0; gpu < gpus; gpu++) {
            Hardware.Gpu device = device(gpu);
            if (balancesGpus()) {
                String memoryMb = device == null ? null : node().property("gpu_mem", device);
                capacity[gpuMemorySlot(gpu)] =
                        memoryMb != null && memoryMb.matches("\\d{1,9}") ? Long.parseLong(memoryMb) : 0;
                capacity[gpuSeatSlot(gpu)] = jobsPerGpu;
            }
            gpuSockets[gpu] = device == null || device.socket() >= sockets ? 0 : Math.max(0, device.socket());
            even &= gpuSockets[gpu] == gpuSockets[0]
                    && (device == null || device.links().isEmpty());
        }
        evenlyLinked = even;
    }

    private static List<Pool> ofKind(List<Pool> pools, Pool.Kind kind) {
        return pools.stream()
                .filter(pool -> pool.kind() == kind)
                .sorted(Comparator.comparingInt(Pool::index).thenComparingInt(Pool::id))
                .toList();
    }

    /** Its place in the cluster, where hosts are in the order of their nodes' ids. */
    public int index() {
        return index;
    }

    public boolean isNode() {
        return node != null;
    }

    public Node node() {
        return Objects.requireNonNull(node, "tokens are on no node");
    }

    public Node.Availability availability() {
        return node == null ? Node.Availability.UP : node.availability();
    }

    public int slots() {
        return capacity.length;
    }

    public int sockets() {
        return sockets;
    }

    public int memorySlot() {
        return sockets;
    }

    public int gpus() {
        return gpus;
    }

    public int gpuSlot(int gpu) {
        return sockets + 1 + gpu;
    }

    /** Whether its GPUs have slots for memory and seats. */
    public boolean balancesGpus() {
        return jobsPerGpu > 0;
    }

    public int gpuMemorySlot(int gpu) {
        return gpuSlot(gpus + gpu);
    }

    public int gpuSeatSlot(int gpu) {
        return gpuSlot(2 * gpus + gpu);
    }

    /** The megabytes that go with a share of a GPU: those that were asked for, or else in proportion. */
    public long gpuMemoryFor(int gpu, long share, long askedMb) {
        return askedMb > 0 && share < Pool.WHOLE_GPU ? askedMb : capacity[gpuMemorySlot(gpu)] * share / Pool.WHOLE_GPU;
    }

    /** Adds a share of a GPU to a vector, with the memory and the seat that go with it. A whole GPU has every seat. */
    public void addGpu(long[] vector, int gpu, long share, long askedMb) {
        vector[gpuSlot(gpu)] += share;
        if (balancesGpus()) {
            vector[gpuMemorySlot(gpu)] += gpuMemoryFor(gpu, share, askedMb);
            vector[gpuSeatSlot(gpu)] += share < Pool.WHOLE_GPU ? 1 : jobsPerGpu;
        }
    }

    /** What a slot counts, or goes with. */
    public Pool.Kind kind(int slot) {
        return hasPool(slot) ? pool(slot).kind() : slot == memorySlot() ? Pool.Kind.MEMORY : Pool.Kind.GPU;
    }

    /** The device behind a GPU slot, or null if the hardware no longer lists it. */
    public Hardware.@Nullable Gpu device(int gpu) {
        int at = pool(gpuSlot(gpu)).index();
        List<Hardware.Gpu> devices = node().hardware().gpus();
        return at < devices.size() ? devices.get(at) : null;
    }

    /** The slot of the cores next to a GPU. */
    public int socketOfGpu(int gpu) {
        return gpuSockets[gpu];
    }

    /** How well two GPUs are connected, higher being better, or 0 if that is not known. */
    public int link(int gpu, int other) {
        Hardware.Gpu device = device(gpu);
        int at = pool(gpuSlot(other)).index();
        return device == null || at >= device.links().size()
                ? 0
                : device.links().get(at);
    }

    /** Whether nothing is known that would make one set of GPUs better than another. */
    public boolean hasEvenlyLinkedGpus() {
        return evenlyLinked;
    }

    public int idleGpusIn(long[] vector) {
        int idle = 0;
        for (int gpu = 0; gpu < gpus; gpu++) {
            idle += vector[gpuSlot(gpu)] >= Pool.WHOLE_GPU ? 1 : 0;
        }
        return idle;
    }

    /** Every slot has a pool, but for the memory of a host that declares none, and what goes with a GPU. */
    public boolean hasPool(int slot) {
        return pools[slot] != null;
    }

    public Pool pool(int slot) {
        return Objects.requireNonNull(pools[slot]);
    }

    public boolean isDrained(int slot) {
        Pool pool = pools[slot];
        return pool != null && pool.drained();
    }

    public long capacity(int slot) {
        return capacity[slot];
    }

    public long[] capacity() {
        return capacity.clone();
    }

    public long cores() {
        return cores;
    }

    public long coresIn(long[] vector) {
        return sum(vector, 0, sockets);
    }

    public long gpuIn(long[] vector) {
        return sum(vector, sockets + 1, sockets + 1 + gpus);
    }

    public Amounts amountsIn(long[] vector) {
        return new Amounts(coresIn(vector), gpuIn(vector), vector[sockets]);
    }

    private static long sum(long[] vector, int from, int to) {
        long sum = 0;
        for (int slot = from; slot < to; slot++) {
            sum += Math.max(0, vector[slot]);
        }
        return sum;
    }

    boolean hasLayoutOf(Host other) {
        if (sockets != other.sockets || !Arrays.equals(capacity, other.capacity)) {
            return false;
        }
        for (int slot = 0; slot < pools.length; slot++) {
            if (hasPool(slot)
                    && (!other.hasPool(slot)
                            || pool(slot).id() != other.pool(slot).id())) {
                return false;
            }
        }
        return true;
    }
}
