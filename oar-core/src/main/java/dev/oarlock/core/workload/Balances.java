package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.timeline.Profile;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The balances of the budgets at one moment. Ended jobs count for the time that they ran. Running and reserved ones
 * count for their whole walltime, and give back what they do not use. A job may start if what is left covers it.
 */
public final class Balances {
    public static final double UNITS_PER_GPU_HOUR = 3600.0 * Pool.WHOLE_GPU;

    private static final double ROUNDING = 1e-9;

    private final Snapshot snapshot;
    private final Entitlements site;
    private final long now;
    private final Map<Tally.Owner, List<Balance>> byOwner = new HashMap<>();
    private final Map<Key, Balance> byKey = new HashMap<>();
    private boolean read;
    private long nextRefill = Long.MAX_VALUE;

    /** One budget, or the part of it that one user or project has. The names are those of a {@link Scope}. */
    public record Key(long budget, String user, String project) {
        public static Key of(Budget budget, Tally.Owner owner) {
            Scope scope = budget.scope().around(owner);
            return new Key(budget.id(), scope.user(), scope.project());
        }
    }

    /** What ended jobs took from a balance in the period that began at a time, in weighted thousandths of a GPU-second. */
    public record Spent(long periodStart, long amount) {}

    /** What is left of one key's budget in its present period. */
    public static final class Balance {
        private final Budget budget;
        private final Key key;
        private final Budget.Period period;
        private long used;
        private long held;

        private Balance(Budget budget, Key key, Budget.Period period, @Nullable Spent spent) {
            this.budget = budget;
            this.key = key;
            this.period = period;
            used = spent != null && spent.periodStart() == period.start() ? spent.amount() : 0;
        }

        public Budget budget() {
            return budget;
        }

        public Scope holder() {
            return new Scope(key.user(), key.project(), Scope.ALL);
        }

        public Budget.Period period() {
            return period;
        }

        /** In weighted GPU-hours, like the next two. */
        public double used() {
            return used / UNITS_PER_GPU_HOUR;
        }

        /** For the rest of the walltime of running and reserved jobs. */
        public double held() {
            return held / UNITS_PER_GPU_HOUR;
        }

        public double left() {
            return budget.gpuHours() - (used + held) / UNITS_PER_GPU_HOUR;
        }

        public boolean covers(double gpuHours) {
            return left() > 0 && gpuHours <= left() + ROUNDING;
        }

        /** Why it does not cover a job. */
        public String shortOf(double gpuHours) {
            if (budget.gpuHours() <= used()) {
                return text() + " is used up";
            }
            return String.format(
                    Locale.ROOT,
                    "%s has %.1f left%s, and the job needs %.1f for its walltime",
                    text(),
                    Math.max(0, left()),
                    held > 0 ? " beside what running jobs hold" : "",
                    gpuHours);
        }

        /** Such as "the budget of project vision (500 GPU-hours a month)". */
        public String text() {
            return "the budget of " + holder().brief() + " (" + budget.text() + ")";
        }
    }

    public Balances(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.site = snapshot.site().entitlements();
        this.now = now;
    }

    /** Best-effort jobs use what nobody wanted, and a container pays for its inner jobs. */
    private static boolean isFree(Job job, Entitlements site) {
        return site.budgets().isEmpty() || job.bestEffort() || job.sharing().needsContainer();
    }

    public List<Balance> of(Job job) {
        return isFree(job, site) ? List.of() : of(Tally.Owner.of(job));
    }

    public List<Balance> of(Tally.Owner owner) {
        read();
        return byOwner.computeIfAbsent(owner, unseen -> of(owner, site.groupsOf(owner.user())));
    }

    /** For a user whose groups the snapshot may not have yet. */
    public List<Balance> of(Tally.Owner owner, List<String> groups) {
        read();
        return site.budgetsOf(owner, groups, now).stream()
                .map(budget -> balance(budget, Key.of(budget, owner)))
                .toList();
    }

    private Balance balance(Budget budget, Key key) {
        return byKey.computeIfAbsent(
                key,
                unseen -> new Balance(
                        budget,
                        key,
                        budget.periodAt(now, site.zone()).orElseThrow(),
                        snapshot.spending().get(key)));
    }

    /** Of the budgets in force. Of one for each user or project, the balances that are in use, or have been asked for. */
    public List<Balance> all() {
        read();
        for (Budget budget : site.budgets()) {
            if (budget.periodAt(now, site.zone()).isPresent()) {
                if (!budget.scope().isForEachUser() && !budget.project().equals(Scope.EACH)) {
                    balance(budget, new Key(budget.id(), budget.user(), budget.project()));
                }
                snapshot.spending().forEach((key, spent) -> {
                    if (key.budget() == budget.id()) {
                        balance(budget, key);
                    }
                });
            }
        }
        return byKey.values().stream()
                .sorted(Comparator.comparingLong((Balance balance) -> balance.budget.id())
                        .thenComparing(balance -> balance.holder().text()))
                .toList();
    }

    private void read() {
        if (!read && !site.budgets().isEmpty()) {
            read = true;
            for (Running running : snapshot.holdings().jobs()) {
                commit(running.job(), Claim.of(running, snapshot.cluster()), running.start(), running.endAsOf(now));
            }
            for (Reservation reserved : snapshot.reservations().values()) {
                commit(
                        reserved.job(),
                        Claim.of(reserved.job(), Fit.of(snapshot.cluster(), reserved.allocation())),
                        reserved.start(),
                        reserved.end());
            }
        }
    }

    private List<Balance> payers(Job job, Claim claim) {
        return claim.onOwnNodes() || claim.amounts().gpuThousandths() == 0 ? List.of() : of(job);
    }

    /** The balance that cannot pay for a job that starts at a time, or null. One that makes it wait comes before one that demotes. */
    public @Nullable Balance lacking(Job job, Claim claim, long start, long walltime) {
        Balance found = null;
        for (Balance balance : payers(job, claim)) {
            if (start < coveredFrom(balance, claim, walltime) && (found == null || found.budget.demotes())) {
                found = balance;
            }
        }
        return found;
    }

    /** What a job needs to start. Its model of GPU is not chosen yet, so the cheapest counts. */
    public double need(Amounts amounts, long walltime) {
        double cheapest = site.gpuWeights().values().stream().reduce(1.0, Math::min);
        return Math.round(cheapest * amounts.gpuThousandths() * walltime) / UNITS_PER_GPU_HOUR;
    }

    private long coveredFrom(Balance balance, Claim claim, long walltime) {
        double need = need(claim.amounts(), walltime);
        if (balance.covers(need)) {
            return Profile.ALWAYS;
        }
        boolean neverEnough = balance.budget.gpuHours() == 0 || need > balance.budget.gpuHours();
        if (neverEnough && balance.budget.per() != null) {
            return Profile.FOREVER;
        }
        nextRefill = Math.min(nextRefill, balance.period.end());
        return balance.period.end();
    }

    /** The first refill that a job has been found to wait for, or {@code Long.MAX_VALUE}. */
    public long nextRefill() {
        return nextRefill;
    }

    /** The first time from which its budgets let a job start, if every job uses its whole walltime. */
    public long earliest(Job job, Claim claim, long from, long walltime) {
        long start = from;
        for (Balance balance : payers(job, claim)) {
            start = Math.max(start, coveredFrom(balance, claim, walltime));
        }
        return start;
    }

    /** Whether the budgets have enough left for all of this. */
    public boolean affords(Job job, Claim claim, long start, long end) {
        return payers(job, claim).stream()
                .allMatch(balance ->
                        cost(site, claim, balance.period.secondsOf(start, end)) / UNITS_PER_GPU_HOUR <= balance.left());
    }

    public void commit(Job job, Claim claim, long start, long end) {
        for (Balance balance : payers(job, claim)) {
            balance.used += cost(site, claim, balance.period.secondsOf(start, Math.min(end, now)));
            balance.held += cost(site, claim, balance.period.secondsOf(Math.max(start, now), end));
        }
    }

    /** What a job that ends now adds to the spending. */
    public static Map<Key, Spent> afterEnd(Site whole, HashTree<Key, Spent> spending, Running running, long now) {
        Entitlements site = whole.entitlements();
        Job job = running.job();
        if (isFree(job, site)) {
            return Map.of();
        }
        Map<Key, Spent> after = new HashMap<>();
        Claim claim = Claim.of(running, whole.cluster());
        for (Budget budget : site.budgetsOf(Tally.Owner.of(job), now)) {
            Key key = Key.of(budget, Tally.Owner.of(job));
            Balance before =
                    new Balance(budget, key, budget.periodAt(now, site.zone()).orElseThrow(), spending.get(key));
            long cost = claim.onOwnNodes() ? 0 : cost(site, claim, before.period.secondsOf(running.start(), now));
            if (cost > 0) {
                after.put(key, new Spent(before.period.start(), before.used + cost));
            }
        }
        return after;
    }

    /** Whole numbers add up to the same in any order. */
    private static long cost(Entitlements site, Claim claim, long seconds) {
        return claim.gpusByModel().entrySet().stream()
                .mapToLong(gpus -> Math.round(site.weightOf(gpus.getKey()) * gpus.getValue() * seconds))
                .sum();
    }
}
