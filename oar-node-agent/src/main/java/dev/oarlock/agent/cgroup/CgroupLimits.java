package dev.oarlock.agent.cgroup;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The limits that a run's cgroup enforces.
 *
 * @param cpus as {@code cpuset.cpus} takes them; empty for any
 * @param memoryMb empty for no limit
 * @param processes threads included; empty for no limit
 * @param forbidden the character devices that it must not open, each as {@code major:minor}
 */
public record CgroupLimits(
        Optional<String> cpus, OptionalLong memoryMb, OptionalLong processes, List<String> forbidden) {
    public CgroupLimits {
        forbidden = List.copyOf(forbidden);
    }
}
