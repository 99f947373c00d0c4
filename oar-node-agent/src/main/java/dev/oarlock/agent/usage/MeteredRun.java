package dev.oarlock.agent.usage;

import dev.oarlock.core.agent.RunSpec;
import java.util.Collection;

/** What the usage sampler needs to know of a run on one node. Its thread calls these methods, at any time. */
public interface MeteredRun {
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
