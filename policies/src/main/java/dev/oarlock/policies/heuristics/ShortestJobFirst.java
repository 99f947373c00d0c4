package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** By walltime, and no job overtakes one that is blocked. */
public final class ShortestJobFirst implements Policy {
    @Override
    public String name() {
        return "sjf";
    }

    @Override
    public void schedule(Pass pass) {
        pass.schedule(Order.SHORTEST_WALLTIME, Backfilling.NONE);
    }
}
