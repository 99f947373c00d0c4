package dev.oarlock.agent.cgroup;

import java.util.List;

/**
 * What a run is held to.
 *
 * @param cpus as {@code cpuset.cpus} takes them; empty for any
 * @param memoryMb 0 for no limit
 * @param forbidden the character devices that it must not open, each as {@code major:minor}
 */
public record CgroupLimits(String cpus, long memoryMb, List<String> forbidden) {
    public CgroupLimits {
        forbidden = List.copyOf(forbidden);
    }
}
