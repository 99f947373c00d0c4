package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** As {@link Fifo}, on a node chosen by chance. A baseline. */
public final class RandomNode implements Policy {
    @Override
    public String name() {
        return "random";
    }

    @Override
    public void schedule(Pass pass) {
        pass.schedule(Order.ARRIVAL, Backfilling.NONE);
    }

    @Override
    public String placement() {
        return "random";
    }
}
