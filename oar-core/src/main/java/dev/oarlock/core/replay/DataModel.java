package dev.oarlock.core.replay;

/**
 * How a replay treats the inputs of its jobs. Sizes are bytes, and speeds bytes a second for each node.
 *
 * @param inputBytes the size of every input
 */
public record DataModel(long inputBytes, long cacheBytes, long copySpeed, long prefetchSpeed, Mechanisms mechanisms) {
    /** Each has those before it. */
    public enum Mechanisms {
        NO_CACHE,
        CACHE,
        PLACEMENT,
        PREFETCH;

        boolean include(Mechanisms other) {
            return compareTo(other) >= 0;
        }
    }
}
