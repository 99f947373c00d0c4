package dev.oarlock.agent.usage;

import dev.oarlock.core.agent.RunSpec;
import java.util.Collection;

/** A run on one node, as far as measuring it goes. The sampler's thread calls these, at any time. */
public interface Metered {
    RunSpec spec();

    String node();

    /** A suspended run is not held to be idle. */
    boolean suspended();

    /** The CPU time of all its processes since it began, those that have ended included. */
    long cpuMillis();

    /** What its processes hold now, without the page cache that the kernel could take back. */
    long memoryBytes();

    /** Asked only of a run that shares a card with others. */
    Collection<Long> pids();
}
