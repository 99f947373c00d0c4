package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** As {@link Fifo}, on each node in turn. A baseline. */
public final class RoundRobin implements Policy {
    @Override
    public String name() {
        return "round-robin";
    }

    @Override
    public void schedule(Pass pass) {
        pass.schedule(Order.ARRIVAL, Backfilling.NONE);
    }

    @Override
    public String placement() {
        return "round-robin";
    }
}
