package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** By arrival. A job may overtake if it delays none of those ahead of it. */
public final class Conservative implements Policy {
    @Override
    public String name() {
        return "conservative";
    }

    @Override
    public void schedule(Pass pass) {
        pass.schedule(Order.ARRIVAL, Backfilling.CONSERVATIVE);
    }
}
