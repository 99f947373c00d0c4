package dev.oarlock.core.plan.check;

import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Checker}'s own count of quotas, budgets and array caps, kept apart from the planner's so that it can catch that
 * one's errors.
 */
final class QuotaCheck {
    private final Snapshot snapshot;
    private final Map<Long, Integer> startedInArray = new HashMap<>();
    private final Map<Map.Entry<Long, Scope>, Tally> byScope = new HashMap<>();
    private final Balances balances;
    private final long now;
    private boolean read;

    QuotaCheck(Snapshot snapshot, long now) {
        this.now = now;
        this.balances = new Balances(snapshot, now);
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
        if (!balances.of(job).isEmpty()
                && snapshot.reservations().get(job.id()) == null
                && balances.lacking(job, claim(start), now, start.walltime()) != null) {
            return "its budget does not cover it";
        }
        if (!counts(job)) {
            return null;
        }
        Tally.Owner owner = Tally.Owner.of(job);
        List<Quota> covering = snapshot.site().quotasOf(owner);
        for (Quota quota : covering) {
            Tally own = claim(start).tally(quota.gpuModel(), start.walltime());
            Tally all = byScope.getOrDefault(key(quota, owner), Tally.NONE).plus(own);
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
        if (!balances.of(start.job()).isEmpty()
                && snapshot.reservations().get(start.job().id()) == null) {
            balances.commit(start.job(), claim(start), now, now + start.walltime());
        }
        if (counts(start.job())) {
            add(start.job(), claim(start), start.walltime());
        }
    }

    private boolean counts(Job job) {
        if (snapshot.site().quotas().isEmpty() || job.sharing().needsContainer()) {
            return false;
        }
        if (!read) {
            read = true;
            if (snapshot.cluster().owners().isEmpty()
                    && snapshot.site().quotas().stream().allMatch(quota -> quota.gpuModel() == null)) {
                snapshot.holdings().tallies().forEach((owner, tally) -> add(owner, quota -> tally));
            } else {
                snapshot.holdings().jobs().stream()
                        .filter(running -> !running.job().sharing().needsContainer())
                        .forEach(running -> add(
                                running.job(), Claim.of(running, snapshot.cluster()), running.end() - running.start()));
            }
        }
        return true;
    }

    private Claim claim(Start start) {
        return Claim.of(start.job(), Fit.of(snapshot.cluster(), start.allocation()));
    }

    private void add(Job job, Claim claim, long walltime) {
        add(Tally.Owner.of(job), quota -> claim.tally(quota.gpuModel(), walltime));
    }

    private void add(Tally.Owner owner, Function<Quota, Tally> tally) {
        snapshot.site()
                .quotasOf(owner)
                .forEach(quota -> byScope.merge(key(quota, owner), tally.apply(quota), Tally::plus));
    }

    private static Map.Entry<Long, Scope> key(Quota quota, Tally.Owner owner) {
        return Map.entry(quota.id(), quota.scope().around(owner));
    }
}
