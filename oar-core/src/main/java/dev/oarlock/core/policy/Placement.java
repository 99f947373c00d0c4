package dev.oarlock.core.policy;

import java.util.ServiceLoader;

/** Chooses among the nodes on which a job fits. Found by {@link ServiceLoader}, and stateless, like a {@link Policy}. */
public interface Placement {
    /** The nodes in the order of their ids. */
    Placement FIRST = new Placement() {
        @Override
        public String name() {
            return "first";
        }

        @Override
        public double score(Choice choice) {
            return 0;
        }

        @Override
        public int sample() {
            return 1;
        }
    };

    String name();

    /** The least score wins, and among equals the node that was looked at first. */
    double score(Choice choice);

    /** How many fitting nodes are compared, which bounds the cost of a start on a large idle cluster. */
    default int sample() {
        return 256;
    }

    /** Whether nodes are looked at from the one after that last used, rather than from the first. */
    default boolean rotates() {
        return false;
    }
}
