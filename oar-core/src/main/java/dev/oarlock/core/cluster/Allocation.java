package dev.oarlock.core.cluster;

import java.util.List;

/**
 * What a job is given. The host of the first part is where its command runs.
 *
 * @param parent the container or placeholder job that it lies within, or 0
 */
public record Allocation(List<Part> parts, long parent) {
    public static final Allocation NONE = new Allocation(List.of(), 0);

    public record Part(int pool, long amount) {}

    public Allocation {
        parts = List.copyOf(parts);
    }
}
