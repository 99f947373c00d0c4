package dev.oarlock.core.cluster;

import java.util.List;

/**
 * What a job is given. The host of the first part is where its command runs.
 *
 * @param parent the container or placeholder job that it lies within, or {@link #NO_PARENT}
 */
public record Allocation(List<Part> parts, long parent) {
    public static final long NO_PARENT = 0;
    public static final Allocation NONE = new Allocation(List.of(), NO_PARENT);

    /**
     * An amount of one pool.
     *
     * @param gpuMemoryMb what goes with a share of a GPU, or 0 if that is in proportion
     */
    public record Part(int pool, long amount, long gpuMemoryMb) {
        public Part(int pool, long amount) {
            this(pool, amount, 0);
        }
    }

    public Allocation {
        parts = List.copyOf(parts);
    }
}
