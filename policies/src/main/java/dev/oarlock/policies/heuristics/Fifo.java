package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** By arrival, and no job overtakes one that is blocked. */
public final class Fifo implements Policy {
    @Override
    public String name() {
        return "fifo";
    }

    @Override
    public void schedule(Pass pass) {
        pass.schedule(Order.ARRIVAL, Backfilling.NONE);
    }
}
