package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.timeline.Profile;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The balances of the budgets at one moment. Ended jobs count for the time that they ran. Running and reserved ones
 * count for their whole walltime, and give back what they do not use. A job may start while anything is left.
 */
public final class Ledger {
    public static final double UNITS_PER_GPU_HOUR = 3600.0 * Pool.WHOLE_GPU;

    private final Snapshot snapshot;
    private final Entitlements site;
    private final long now;
    private final Map<Tally.Owner, List<Balance>> byOwner = new HashMap<>();
    private final Map<Purse, Balance> balances = new HashMap<>();
    private boolean read;

    /** One budget, or the part of it that one user or project has. The names are those of a {@link Scope}. */
    public record Purse(long budget, String user, String project) {
        public static Purse of(Budget budget, Tally.Owner owner) {
            Scope scope = budget.scope().around(owner);
            return new Purse(budget.id(), scope.user(), scope.project());
        }
    }

    /** What ended jobs took from a purse in the period that began at a time, in weighted thousandths of a GPU-second. */
    public record Spent(long periodStart, long amount) {}

    /** A purse in its present period. */
    public static final class Balance {
        private final Budget budget;
        private final Purse purse;
        private final Budget.Period period;
        private long used;
        private long held;

        private Balance(Budget budget, Purse purse, Budget.Period period, @Nullable Spent spent) {
            this.budget = budget;
            this.purse = purse;
            this.period = period;
            used = spent != null && spent.periodStart() == period.start() ? spent.amount() : 0;
        }

        public Budget budget() {
            return budget;
        }

        public Scope holder() {
            return new Scope(purse.user(), purse.project(), Scope.ALL);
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

        /** Such as "the budget of project vision (500 GPU-hours a month)". */
        public String text() {
            return "the budget of " + holder().brief() + " (" + budget.text() + ")";
        }
    }

    public Ledger(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.site = snapshot.site().entitlements();
        this.now = now;
    }

    /** Best-effort jobs use what nobody wanted, and a container pays for its inner jobs. */
    public List<Balance> of(Job job) {
        return site.budgets().isEmpty() || job.bestEffort() || job.sharing().needsContainer()
                ? List.of()
                : of(Tally.Owner.of(job));
    }

    public List<Balance> of(Tally.Owner owner) {
        read();
        return byOwner.computeIfAbsent(owner, unseen -> of(owner, site.groupsOf(owner.user())));
    }

    /** For a user whose groups the snapshot may not have yet. */
    public List<Balance> of(Tally.Owner owner, List<String> groups) {
        read();
        return site.budgetsOf(owner, groups, now).stream()
                .map(budget -> balance(budget, Purse.of(budget, owner)))
                .toList();
    }

    private Balance balance(Budget budget, Purse purse) {
        return balances.computeIfAbsent(
                purse,
                unseen -> new Balance(
                        budget,
                        purse,
                        budget.periodAt(now, site.zone()).orElseThrow(),
                        snapshot.spending().get(purse)));
    }

    /** Of the budgets in force. Of one for each user or project, the purses that are in use, or have been asked for. */
    public List<Balance> all() {
        read();
        for (Budget budget : site.budgets()) {
            if (budget.periodAt(now, site.zone()).isPresent()) {
                if (!budget.scope().isForEachUser() && !budget.project().equals(Scope.EACH)) {
                    balance(budget, new Purse(budget.id(), budget.user(), budget.project()));
                }
                snapshot.spending().forEach((purse, spent) -> {
                    if (purse.budget() == budget.id()) {
                        balance(budget, purse);
                    }
                });
            }
        }
        return balances.values().stream()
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

    /** The budget that keeps a job from starting at a time, or null. One that makes it wait comes before one that lends. */
    public @Nullable Balance usedUp(Job job, Claim claim, long start) {
        Balance found = null;
        for (Balance balance : payers(job, claim)) {
            if (balance.left() <= 0 && start < refill(balance) && (found == null || found.budget.lends())) {
                found = balance;
            }
        }
        return found;
    }

    private static long refill(Balance balance) {
        return balance.budget.gpuHours() == 0 && balance.budget.per() != null ? Profile.FOREVER : balance.period.end();
    }

    /** When the first of the used-up purses that have been looked at fills again, or {@code Long.MAX_VALUE}. */
    public long nextRefill() {
        return balances.isEmpty()
                ? Long.MAX_VALUE
                : balances.values().stream()
                        .filter(balance -> balance.left() <= 0)
                        .mapToLong(Ledger::refill)
                        .filter(time -> time != Profile.FOREVER)
                        .min()
                        .orElse(Long.MAX_VALUE);
    }

    /** The first time from which its budgets let a job start, if every job uses its whole walltime. */
    public long earliest(Job job, Claim claim, long from) {
        long start = from;
        for (Balance balance : payers(job, claim)) {
            start = balance.left() <= 0 ? Math.max(start, refill(balance)) : start;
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

    /** What a job that ends now leaves in its purses. */
    public static Map<Purse, Spent> afterEnd(Site whole, HashTree<Purse, Spent> spending, Running running, long now) {
        Entitlements site = whole.entitlements();
        Job job = running.job();
        if (site.budgets().isEmpty() || job.bestEffort() || job.sharing().needsContainer()) {
            return Map.of();
        }
        Map<Purse, Spent> after = new HashMap<>();
        Claim claim = Claim.of(running, whole.cluster());
        for (Budget budget : site.budgetsOf(Tally.Owner.of(job), now)) {
            Purse purse = Purse.of(budget, Tally.Owner.of(job));
            Balance before =
                    new Balance(budget, purse, budget.periodAt(now, site.zone()).orElseThrow(), spending.get(purse));
            long cost = claim.onOwnNodes() ? 0 : cost(site, claim, before.period.secondsOf(running.start(), now));
            if (cost > 0) {
                after.put(purse, new Spent(before.period.start(), before.used + cost));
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
