package dev.oarlock.core.policy;

import java.util.ServiceLoader;
import java.util.regex.Pattern;

/**
 * Decides which of a queue's waiting jobs start now. Implementations are found by {@link ServiceLoader}, and one
 * instance serves every queue and thread, so a policy keeps nothing in fields, reads no clock, and takes its random
 * numbers from the pass. Then a replay repeats exactly.
 */
public interface Policy {
    Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9-]{0,63}");

    /** What a queue calls it: lower-case letters, digits and hyphens. */
    String name();

    /** Most policies are one call of {@link Pass#schedule}. */
    void schedule(Pass pass);

    /** The name of the placement to use where the queue names none. */
    default String placement() {
        return "first";
    }
}
