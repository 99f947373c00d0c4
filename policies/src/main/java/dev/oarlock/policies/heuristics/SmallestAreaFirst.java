package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** EASY backfilling by walltime times size. Waits are short on average, but a large job can starve. */
public final class SmallestAreaFirst implements Policy {
    @Override
    public String name() {
        return "saf";
    }

    @Override
    public void schedule(Pass pass) {
        pass.schedule(job -> job.walltime() * pass.size(job).coreEquivalents(), Backfilling.EASY);
    }
}
