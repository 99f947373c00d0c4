package dev.oarlock.core.plan.check;

import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Checker}'s own count of quotas and array caps, kept apart from the planner's so that it can catch that
 * one's errors.
 */
final class QuotaCheck {
    private final Snapshot snapshot;
    private final Map<Long, Integer> startedInArray = new HashMap<>();
    private final Map<Tally.QuotaScope, Tally> byScope = new HashMap<>();
    private boolean read;

    QuotaCheck(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    @Nullable
    String fault(Start start) {
        Job job = start.job();
        if (job.arrayCap() > 0
                && snapshot.holdings().inArray(job.array()) + startedInArray.getOrDefault(job.array(), 0)
                        >= job.arrayCap()) {
            return "its array would go over its cap";
        }
        if (!counts(job)) {
            return null;
        }
        Tally.Owner owner = Tally.Owner.of(job);
        Tally own = tally(start);
        List<Quota> covering = owner.coveredBy(snapshot.site().quotas());
        for (Quota quota : covering) {
            Tally all = byScope.getOrDefault(owner.scopeIn(quota), Tally.NONE).plus(own);
            for (Quota.Measure measure : Quota.Measure.values()) {
                long limit = quota.limitAmong(covering, measure);
                if (limit != Quota.NONE && own.in(measure) > 0 && all.in(measure) > limit) {
                    return "it would go over quota " + quota.id();
                }
            }
        }
        return null;
    }

    void count(Start start) {
        if (start.job().arrayCap() > 0) {
            startedInArray.merge(start.job().array(), 1, Integer::sum);
        }
        if (counts(start.job())) {
            add(Tally.Owner.of(start.job()), tally(start));
        }
    }

    private boolean counts(Job job) {
        if (snapshot.site().quotas().isEmpty() || job.sharing().needsContainer()) {
            return false;
        }
        if (!read) {
            read = true;
            snapshot.holdings().tallies().forEach(this::add);
        }
        return true;
    }

    private Tally tally(Start start) {
        return Tally.of(snapshot.cluster().amountsOf(start.allocation()), 0, start.walltime());
    }

    private void add(Tally.Owner owner, Tally tally) {
        owner.coveredBy(snapshot.site().quotas())
                .forEach(quota -> byScope.merge(owner.scopeIn(quota), tally, Tally::plus));
    }
}
