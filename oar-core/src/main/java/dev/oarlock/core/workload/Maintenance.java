package dev.oarlock.core.workload;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * A window during which nodes run nothing.
 *
 * @param nodes their ids, or none for every node
 */
public record Maintenance(long id, Set<Integer> nodes, long start, long end) {
    public Maintenance {
        nodes = Collections.unmodifiableSet(new TreeSet<>(nodes));
    }

    public boolean covers(int node) {
        return nodes.isEmpty() || nodes.contains(node);
    }
}
