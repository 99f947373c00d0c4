package dev.oarlock.core.plan.limits;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The quotas and array caps, over time: what runs counts until its end, and what is planned from its start. */
public final class QuotaLimits {
    private final Snapshot snapshot;
    private final long now;
    private final List<Quota> quotas;
    private final QuotaLine line;
    private final Map<Tally.Owner, List<QuotaCounter>> byOwner = new HashMap<>();
    private final Map<Tally.QuotaScope, QuotaCounter> byScope = new HashMap<>();
    private final Map<Long, QuotaCounter> byArray = new HashMap<>();
    private final Map<QuotaCounter, List<Tally.Owner>> holders = new HashMap<>();
    private boolean tallied;
    private @Nullable Map<Tally.Owner, List<Running>> runningByOwner;

    public QuotaLimits(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.now = now;
        quotas = snapshot.site().quotas();
        line = new QuotaLine(this, now);
    }

    public QuotaLine line() {
        return line;
    }

    public boolean appliesTo(Job job) {
        return job.arrayCap() > 0 || !quotasOf(job).isEmpty();
    }

    /** The limit that a job would break by starting now, beside those that run or keep a place, or null. */
    public @Nullable Reason blocking(Job job, Amounts amounts, long walltime) {
        long[] use = QuotaCounter.use(amounts, walltime);
        for (QuotaCounter counter : counters(job)) {
            int measure = counter.exceeded(counter.present, use);
            if (measure != QuotaCounter.WITHIN) {
                return counter.reason(measure);
            }
        }
        return line.keptFrom(job, use, now + walltime);
    }

    /** The limit that a job would break at some time of its run, beside all that runs or is planned, or null. */
    public @Nullable Reason blocking(Job job, Amounts amounts, long start, long end) {
        long[] use = QuotaCounter.use(amounts, end - start);
        for (QuotaCounter counter : counters(job)) {
            if (counter.exceeded(counter.ceiling, use) != QuotaCounter.WITHIN) {
                int measure = counter.exceeded(counter.peak(start, end), use);
                if (measure != QuotaCounter.WITHIN) {
                    return counter.reason(measure);
                }
            }
        }
        return start == now ? line.keptFrom(job, use, end) : null;
    }

    /**
     * Whether a running job that is not counted here may go on from its present end until a later one. Its GPU-hours
     * grow at once, but its other measures only need room from the present end on.
     */
    public boolean allowsLonger(Job job, Amounts amounts, long start, long end, long later) {
        long[] use = QuotaCounter.use(amounts, later - start);
        long[] hours = {0, 0, 0, use[use.length - 1]};
        return counters(job).stream()
                .allMatch(counter -> counter.firstRoom(use, end, later - end) == end
                        && counter.firstRoom(hours, now, later - now) == now);
    }

    /** The first time from which a job is within its limits for its whole walltime, or {@link Profile#FOREVER}. */
    public long earliest(Job job, Amounts amounts, long from, long walltime) {
        long[] use = QuotaCounter.use(amounts, walltime);
        long start = from;
        for (long before = -1; start != before && start != Profile.FOREVER; ) {
            before = start;
            for (QuotaCounter counter : counters(job)) {
                if (start != Profile.FOREVER && counter.exceeded(counter.ceiling, use) != QuotaCounter.WITHIN) {
                    start = counter.firstRoom(use, start, walltime);
                }
            }
        }
        return start;
    }

    public void charge(Job job, Amounts amounts, long start, long end) {
        long[] use = QuotaCounter.use(amounts, end - start);
        for (QuotaCounter counter : counters(job)) {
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
                    null, cap, left -> subtract(snapshot.holdings().ofArray(array), left));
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

    private void count(Tally.Owner owner, Tally tally) {
        long[] use = {tally.jobs(), tally.amounts().cores(), tally.amounts().gpuThousandths(), tally.gpuWalltime()};
        for (QuotaCounter counter : quotasOf(owner)) {
            counter.count(use, true);
            holders.computeIfAbsent(counter, unseen -> new ArrayList<>()).add(owner);
        }
    }

    private List<QuotaCounter> quotasOf(Tally.Owner owner) {
        return byOwner.computeIfAbsent(owner, unseen -> {
            List<Quota> covering = owner.coveredBy(quotas);
            return covering.stream()
                    .map(quota -> byScope.computeIfAbsent(
                            owner.scopeIn(quota),
                            scope -> new QuotaCounter(
                                    scope,
                                    QuotaCounter.limits(quota, covering),
                                    left -> subtract(running(scope), left))))
                    .toList();
        });
    }

    private List<Running> running(Tally.QuotaScope scope) {
        if (runningByOwner == null) {
            runningByOwner = snapshot.holdings().jobs().stream()
                    .filter(running -> !running.job().sharing().needsContainer())
                    .collect(Collectors.groupingBy(running -> Tally.Owner.of(running.job())));
        }
        Map<Tally.Owner, List<Running>> all = runningByOwner;
        return holders.getOrDefault(byScope.get(scope), List.of()).stream()
                .flatMap(owner -> all.getOrDefault(owner, List.of()).stream())
                .toList();
    }

    /** Each job takes its end's step alone, so that many cost no more than sorting them. */
    private void subtract(List<Running> jobs, Profile left) {
        List<Running> byEnd = new ArrayList<>(jobs);
        byEnd.sort(Comparator.comparingLong(job -> job.endAsOf(now)));
        long[] held = new long[Quota.Measure.values().length];
        for (int at = byEnd.size() - 1; at >= 0; at--) {
            Running job = byEnd.get(at);
            long[] own = QuotaCounter.use(snapshot.cluster().amountsOf(job.allocation()), job.end() - job.start());
            Arrays.setAll(held, measure -> held[measure] + own[measure]);
            left.subtract(at == 0 ? Profile.ALWAYS : byEnd.get(at - 1).endAsOf(now), job.endAsOf(now), held);
        }
    }
}
