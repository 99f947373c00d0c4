package dev.oarlock.policies.placements;

import dev.oarlock.core.policy.Choice;
import dev.oarlock.core.policy.Placement;

/** The node with the least free, which keeps the others open for large jobs. */
public final class BestFit implements Placement {
    @Override
    public String name() {
        return "best";
    }

    @Override
    public double score(Choice choice) {
        return choice.free().coreEquivalents();
    }
}
