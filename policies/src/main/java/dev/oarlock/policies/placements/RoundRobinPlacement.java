package dev.oarlock.policies.placements;

import dev.oarlock.core.policy.Choice;
import dev.oarlock.core.policy.Placement;

/** The first node that fits after the one last used. */
public final class RoundRobinPlacement implements Placement {
    @Override
    public String name() {
        return "round-robin";
    }

    @Override
    public double score(Choice choice) {
        return 0;
    }

    @Override
    public int sample() {
        return 1;
    }

    @Override
    public boolean rotates() {
        return true;
    }
}
