package dev.oarlock.core.workload;

/**
 * A queue. Those of higher priority are planned first, and equals by name.
 *
 * @param placement empty for the one that the policy prefers
 */
public record Queue(String name, int priority, String policy, String placement, boolean enabled) {}
