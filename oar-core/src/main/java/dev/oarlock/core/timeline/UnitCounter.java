package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Host;

/** How many units of something a host can give out of what it has free. More free never gives fewer. */
@FunctionalInterface
public interface UnitCounter {
    long units(Host host, long[] free);
}
