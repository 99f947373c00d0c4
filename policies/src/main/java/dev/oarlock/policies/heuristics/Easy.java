package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** By arrival. A job may overtake if it does not delay the first that is blocked. */
public final class Easy implements Policy {
    @Override
    public String name() {
        return "easy";
    }

    @Override
    public void schedule(Pass pass) {
        pass.schedule(Order.ARRIVAL, Backfilling.EASY);
    }
}
