package dev.oarlock.core.cluster;

import java.util.ArrayList;
import java.util.List;

/**
 * An amount of one interchangeable thing.
 *
 * @param node the id of its node, or 0 for tokens
 * @param index the socket for cores, the device's index for a GPU, and otherwise 0
 * @param capacity cores, megabytes, thousandths of a GPU, or tokens
 * @param drained takes no new jobs
 * @param name what requests call a pool of tokens, and otherwise empty
 */
public record Pool(int id, Kind kind, int node, int index, long capacity, boolean drained, String name) {
    public static final int WHOLE_GPU = 1000;

    public enum Kind {
        CORES,
        MEMORY,
        GPU,
        TOKENS;

        /** As a person would call it. */
        public String words() {
            return switch (this) {
                case CORES -> "cores";
                case MEMORY -> "memory";
                case GPU -> "GPUs";
                case TOKENS -> "licence tokens";
            };
        }
    }

    public static Pool tokens(int id, String name, long capacity) {
        return new Pool(id, Kind.TOKENS, 0, 0, capacity, false, name);
    }

    /** The pools of a node, with ids counted from the one given. */
    public static List<Pool> of(Node node, int firstId) {
        Hardware hardware = node.hardware();
        List<Pool> pools = new ArrayList<>();
        for (int cores : hardware.coresPerSocket()) {
            pools.add(new Pool(firstId + pools.size(), Kind.CORES, node.id(), pools.size(), cores, false, ""));
        }
        if (hardware.memoryMb() > 0) {
            pools.add(new Pool(firstId + pools.size(), Kind.MEMORY, node.id(), 0, hardware.memoryMb(), false, ""));
        }
        for (Hardware.Gpu gpu : hardware.gpus()) {
            pools.add(new Pool(firstId + pools.size(), Kind.GPU, node.id(), gpu.index(), WHOLE_GPU, false, ""));
        }
        return pools;
    }

    public Pool drain() {
        return new Pool(id, kind, node, index, capacity, true, name);
    }
}
