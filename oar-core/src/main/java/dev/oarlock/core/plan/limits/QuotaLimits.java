package dev.oarlock.core.plan.limits;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The quotas, budgets and array caps, over time: what runs counts until its end, and what is planned from its start. */
public final class QuotaLimits {
    private final Snapshot snapshot;
    private final long now;
    private final List<Quota> quotas;
    private final boolean anyForAModel;
    private final QuotaLine line;
    private final Balances balances;
    private final Map<Tally.Owner, List<QuotaCounter>> byOwner = new HashMap<>();
    private final Map<CounterKey, QuotaCounter> byScope = new HashMap<>();
    private final Map<Long, QuotaCounter> byArray = new HashMap<>();
    private final Map<QuotaCounter, List<Tally.Owner>> holders = new HashMap<>();
    private boolean tallied;
    private @Nullable Map<Tally.Owner, List<Running>> runningByOwner;

    private record CounterKey(long quota, Scope whose) {}

    public QuotaLimits(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.now = now;
        quotas = snapshot.site().quotas();
        anyForAModel = !quotas.isEmpty() && quotas.stream().anyMatch(quota -> quota.gpuModel() != null);
        line = new QuotaLine(this, now);
        balances = new Balances(snapshot, now);
    }

    public QuotaLine line() {
        return line;
    }

    public long nextRefill() {
        return balances.nextRefill();
    }

    public boolean appliesTo(Job job) {
        return job.arrayCap() > 0
                || !quotasOf(job).isEmpty()
                || !balances.of(job).isEmpty();
    }

    /** The limit that a job would break by starting now, beside those that run or keep a place, or null. */
    public @Nullable Reason blocking(Job job, Claim claim, long walltime) {
        Reason budget = overBudget(job, claim, now, walltime);
        if (budget != null) {
            return budget;
        }
        for (QuotaCounter counter : counters(job)) {
            int measure = counter.exceeded(counter.present, counter.use(claim, walltime));
            if (measure != QuotaCounter.WITHIN) {
                return counter.reason(measure);
            }
        }
        return line.keptFrom(job, claim, now + walltime);
    }

    /** The limit that a job would break at some time of its run, beside all that runs or is planned, or null. */
    public @Nullable Reason blocking(Job job, Claim claim, long start, long end) {
        for (QuotaCounter counter : counters(job)) {
            long[] use = counter.use(claim, end - start);
            if (counter.exceeded(counter.ceiling, use) != QuotaCounter.WITHIN) {
                int measure = counter.exceeded(counter.peak(start, end), use);
                if (measure != QuotaCounter.WITHIN) {
                    return counter.reason(measure);
                }
            }
        }
        Reason budget = overBudget(job, claim, start, end - start);
        return budget != null || start != now ? budget : line.keptFrom(job, claim, end);
    }

    private @Nullable Reason overBudget(Job job, Claim claim, long start, long walltime) {
        Balances.Balance empty = isReserved(job) ? null : balances.lacking(job, claim, start, walltime);
        return empty == null
                ? null
                : new Reason(
                        Reason.Kind.BUDGET,
                        empty.shortOf(balances.need(claim.amounts(), walltime)) + ", so it "
                                + (empty.budget().demotes() ? "runs as best effort, on what is idle" : "waits"));
    }

    private boolean isReserved(Job job) {
        return snapshot.reservations().get(job.id()) != null;
    }

    /** The models of GPU whose quota has no room now for so much, each with that quota. */
    public Map<String, Reason> fullModels(Job job, Amounts amounts, long walltime) {
        if (!anyForAModel || amounts.gpuThousandths() == 0) {
            return Map.of();
        }
        Map<String, Reason> full = new TreeMap<>();
        for (QuotaCounter counter : quotasOf(job)) {
            int measure = counter.exceeded(counter.present, QuotaCounter.use(amounts, walltime));
            if (counter.gpuModel != null && measure != QuotaCounter.WITHIN) {
                full.put(counter.gpuModel, counter.reason(measure));
            }
        }
        return full;
    }

    /**
     * Whether a running job that is not counted here may go on from its present end until a later one. Its GPU-hours
     * grow at once, but its other measures only need room from the present end on.
     */
    public boolean allowsLonger(Job job, Claim claim, long start, long end, long later) {
        return balances.affords(job, claim, start, later)
                && counters(job).stream().allMatch(counter -> {
                    long[] use = counter.use(claim, later - start);
                    long[] hours = {0, 0, 0, use[use.length - 1]};
                    return counter.firstRoom(use, end, later - end) == end
                            && counter.firstRoom(hours, now, later - now) == now;
                });
    }

    /** The first time from which a job is within its limits for its whole walltime, or {@link Profile#FOREVER}. */
    public long earliest(Job job, Claim claim, long from, long walltime) {
        long start = isReserved(job) ? from : balances.earliest(job, claim, from, walltime);
        for (long before = -1; start != before && start != Profile.FOREVER; ) {
            before = start;
            for (QuotaCounter counter : counters(job)) {
                long[] use = counter.use(claim, walltime);
                if (start != Profile.FOREVER && counter.exceeded(counter.ceiling, use) != QuotaCounter.WITHIN) {
                    start = counter.firstRoom(use, start, walltime);
                }
            }
        }
        return start;
    }

    public void charge(Job job, Claim claim, long start, long end) {
        if (!isReserved(job)) {
            balances.commit(job, claim, start, end);
        }
        for (QuotaCounter counter : counters(job)) {
            long[] use = counter.use(claim, end - start);
            counter.count(use, start <= now);
            counter.plan(use, start, end);
            line.leave(job, counter);
        }
    }

    /** Those of a job's quotas, and that of its array's cap. */
    List<QuotaCounter> counters(Job job) {
        if (job.arrayCap() == 0) {
            return quotasOf(job);
        }
        List<QuotaCounter> counters = new ArrayList<>(quotasOf(job));
        counters.add(byArray.computeIfAbsent(job.array(), array -> {
            long[] cap = {job.arrayCap(), QuotaCounter.UNLIMITED, QuotaCounter.UNLIMITED, QuotaCounter.UNLIMITED};
            QuotaCounter counter = new QuotaCounter(
                    null, null, cap, own -> subtract(snapshot.holdings().ofArray(array), own));
            counter.count(new long[] {snapshot.holdings().inArray(array), 0, 0, 0}, true);
            return counter;
        }));
        return counters;
    }

    /** A job inside a container has none, since the container counts for it. */
    List<QuotaCounter> quotasOf(Job job) {
        if (quotas.isEmpty() || job.sharing().needsContainer()) {
            return List.of();
        }
        if (!tallied) {
            tallied = true;
            snapshot.holdings().tallies().forEach(this::count);
        }
        return quotasOf(Tally.Owner.of(job));
    }

    /** The sums that the holdings keep know neither models nor owners, so where those matter each job is looked at. */
    private void count(Tally.Owner owner, Tally tally) {
        for (QuotaCounter counter : quotasOf(owner)) {
            if (counter.gpuModel == null && !snapshot.cluster().owners().contains(owner.project())) {
                counter.count(QuotaCounter.use(tally), true);
            } else {
                running(owner).forEach(job -> counter.count(useOf(job, counter), true));
            }
            holders.computeIfAbsent(counter, unseen -> new ArrayList<>()).add(owner);
        }
    }

    private List<QuotaCounter> quotasOf(Tally.Owner owner) {
        return byOwner.computeIfAbsent(owner, unseen -> {
            List<Quota> covering = snapshot.site().quotasOf(owner);
            return covering.stream()
                    .map(quota -> byScope.computeIfAbsent(
                            new CounterKey(quota.id(), quota.scope().around(owner)),
                            key -> new QuotaCounter(
                                    key.whose(),
                                    quota.gpuModel(),
                                    QuotaCounter.limits(quota, covering),
                                    own -> subtract(running(own), own))))
                    .toList();
        });
    }

    private List<Running> running(QuotaCounter counter) {
        return holders.getOrDefault(counter, List.of()).stream()
                .flatMap(owner -> running(owner).stream())
                .toList();
    }

    private List<Running> running(Tally.Owner owner) {
        if (runningByOwner == null) {
            runningByOwner = snapshot.holdings().jobs().stream()
                    .filter(running -> !running.job().sharing().needsContainer())
                    .collect(Collectors.groupingBy(running -> Tally.Owner.of(running.job())));
        }
        return runningByOwner.getOrDefault(owner, List.of());
    }

    private long[] useOf(Running job, QuotaCounter counter) {
        return counter.use(Claim.of(job, snapshot.cluster()), job.end() - job.start());
    }

    /** Each job takes its end's step alone, so that many cost no more than sorting them. */
    private void subtract(List<Running> jobs, QuotaCounter counter) {
        List<Running> byEnd = new ArrayList<>(jobs);
        byEnd.sort(Comparator.comparingLong(job -> job.endAsOf(now)));
        long[] held = new long[Quota.Measure.values().length];
        for (int at = byEnd.size() - 1; at >= 0; at--) {
            Running job = byEnd.get(at);
            long[] own = useOf(job, counter);
            Arrays.setAll(held, measure -> held[measure] + own[measure]);
            counter.plan(held, at == 0 ? Profile.ALWAYS : byEnd.get(at - 1).endAsOf(now), job.endAsOf(now));
        }
    }
}
