package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.workload.FairShare;

/** Those who have used least go first. Waiting makes up for use, but only as far as the shares allow. */
public final class FairShareFirst implements Policy {
    @Override
    public String name() {
        return "fairshare";
    }

    @Override
    public void schedule(Pass pass) {
        FairShare settings = pass.fairShare();
        Order oldestFirst = job -> (double) (job.submitTime() - pass.now()) / settings.ageing();
        pass.schedule(oldestFirst.plusUsedShare(1).withinShares(), Backfilling.toDepth(settings.depth()));
    }

    @Override
    public String placement() {
        return "fragmentation";
    }
}
