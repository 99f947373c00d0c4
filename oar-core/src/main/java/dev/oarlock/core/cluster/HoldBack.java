package dev.oarlock.core.cluster;

/** What jobs without GPUs must leave free on a host for each of its idle GPUs, unless they take the host whole. */
public record HoldBack(int coresPerGpu, long memoryMbPerGpu) {
    public static final HoldBack NONE = new HoldBack(0, 0);
}
