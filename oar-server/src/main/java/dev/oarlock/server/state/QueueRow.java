package dev.oarlock.server.state;

import dev.oarlock.core.request.Walltime;

/**
 * A queue.
 *
 * @param placement empty for the one that the policy prefers
 * @param maxWalltime in seconds, or 0 for no limit
 */
public record QueueRow(String name, int priority, String policy, String placement, boolean enabled, long maxWalltime) {
    public String text() {
        return "priority " + priority + ", policy " + policy + (placement.isEmpty() ? "" : ", placement " + placement)
                + (maxWalltime == 0 ? "" : ", walltime at most " + Walltime.text(maxWalltime));
    }

    public dev.oarlock.core.workload.Queue planned() {
        return new dev.oarlock.core.workload.Queue(name, priority, policy, placement, enabled);
    }
}
