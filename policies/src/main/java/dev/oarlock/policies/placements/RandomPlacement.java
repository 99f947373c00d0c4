package dev.oarlock.policies.placements;

import dev.oarlock.core.policy.Choice;
import dev.oarlock.core.policy.Placement;

/** Any node that fits, each as likely as another. */
public final class RandomPlacement implements Placement {
    @Override
    public String name() {
        return "random";
    }

    @Override
    public double score(Choice choice) {
        return choice.random().nextDouble();
    }

    @Override
    public int sample() {
        return Integer.MAX_VALUE;
    }
}
