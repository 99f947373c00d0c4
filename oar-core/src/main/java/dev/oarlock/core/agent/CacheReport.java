package dev.oarlock.core.agent;

import java.util.List;

/**
 * All that a node's cache of inputs holds, sent after the {@link Hello} and when it changes. A node that has no cache
 * yet sends none.
 *
 * @param bytesPerSecond the measured speed of its copies, or 0 before the first
 * @param copiedBytes read from sources since the agent started
 * @param reusedBytes that jobs found already there, in the same time
 */
public record CacheReport(
        String node, long limitBytes, long bytesPerSecond, long copiedBytes, long reusedBytes, List<Copy> copies)
        implements FromAgent {
    public CacheReport {
        copies = List.copyOf(copies);
    }

    public static CacheReport empty(String node) {
        return new CacheReport(node, 0, 0, 0, 0, List.of());
    }

    public long heldBytes() {
        return copies.stream().mapToLong(Copy::bytes).sum();
    }

    /**
     * One copy of a source.
     *
     * @param usedAt epoch seconds
     */
    public record Copy(String path, long bytes, long usedAt, State state) {}

    public enum State {
        COPYING,
        IN_USE,
        IDLE
    }
}
