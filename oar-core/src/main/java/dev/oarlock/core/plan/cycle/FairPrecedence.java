package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.fairness.AccountBacklog;
import dev.oarlock.core.plan.fairness.ShareBound;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.LongWaits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies fair share to one pass, whatever its policy would prefer: it finds the overdue jobs, lines jobs up for their
 * quotas, and rules out those of much heavier users.
 */
final class FairPrecedence {

    private final PlanContext context;
    private final List<Candidate> candidates;
    private final FairShare settings;
    private final LongWaits longWaits;
    /** The users who have had their one overdue job in this pass. */
    private final Set<String> relieved = new HashSet<>();

    private double lightestBacklogged = Double.NaN;

    /** The last answer of {@link #overdue}, which holds until a job is served or the plan changes. */
    private @Nullable List<Job> overdue;

    private int overdueAsOf;

    FairPrecedence(PlanContext context, List<Candidate> candidates) {
        this.context = context;
        this.candidates = candidates;
        settings = context.snapshot().site().fairShare();
        longWaits = context.snapshot().hints().longWaits();
    }

    private boolean hasAged(Job job) {
        return context.now() - job.readyTime() >= settings.ageing()
                && context.now() - longWaits.agesFrom(job) >= settings.ageing();
    }

    void served(Job job) {
        overdue = null;
        if (hasAged(job)) {
            relieved.add(job.user());
        }
    }

    /** Lines the overdue jobs up first in their quotas, and returns each user's first that is within them. */
    List<Job> overdue() {
        if (overdue == null || overdueAsOf != context.changes()) {
            overdue = lineUpOverdue();
            overdueAsOf = context.changes();
        }
        return overdue;
    }

    private List<Job> lineUpOverdue() {
        List<Job> firsts = new ArrayList<>(0);
        Set<String> settled = new HashSet<>(relieved);
        for (Candidate candidate : candidates) {
            Job job = candidate.next;
            if (job == null || !hasAged(job) || settled.contains(job.user())) {
                continue;
            }
            if (yieldsToLighterBacklog(job)) {
                settled.add(job.user());
                continue;
            }
            context.limits().line().join(job, candidate.size());
            if (context.search().limiting(job, candidate.shapes()) == null) {
                settled.add(job.user());
                firsts.add(job);
            }
        }
        return firsts;
    }

    /** Otherwise one overdue job after another, each as large as the cluster, would take any share that they liked. */
    private boolean yieldsToLighterBacklog(Job job) {
        if (!context.shares().wasRelievedLately(job)) {
            return false;
        }
        if (Double.isNaN(lightestBacklogged)) {
            lightestBacklogged = Double.POSITIVE_INFINITY;
            Set<Account> seen = new HashSet<>();
            for (Candidate candidate : candidates) {
                Job oldest = candidate.sample();
                if (seen.add(oldest.account())
                        && context.now() - longWaits.backloggedSince(oldest) >= settings.ageing()
                        && context.search().limiting(oldest, candidate.shapes()) == null) {
                    lightestBacklogged =
                            Math.min(lightestBacklogged, context.shares().of(oldest));
                }
            }
        }
        return context.shares().of(job) > ShareBound.EQUAL * lightestBacklogged;
    }

    /** For a policy that picks jobs one by one, and never sees those over a quota: the lightest user's go first. */
    void lineUpInQuotas() {
        if (context.snapshot().site().quotas().isEmpty()) {
            return;
        }
        overdue();
        Map<Account, List<Candidate>> accounts = new HashMap<>();
        for (Candidate candidate : candidates) {
            if (candidate.next != null) {
                accounts.computeIfAbsent(candidate.next.account(), unseen -> new ArrayList<>())
                        .add(candidate);
            }
        }
        accounts.values().stream()
                .sorted(Comparator.comparing(own -> own.get(0).sample(), byShare()))
                .flatMap(List::stream)
                .forEachOrdered(candidate ->
                        context.limits().line().join(Objects.requireNonNull(candidate.next), candidate.size()));
    }

    private Comparator<Job> byShare() {
        return Comparator.comparingDouble(context.shares()::of).thenComparingLong(Job::id);
    }

    List<Alike> withinShares(List<Alike> choices) {
        Map<Account, AccountBacklog> accounts = new HashMap<>();
        choices.stream()
                .map(Alike::first)
                .sorted(Comparator.comparingLong(Job::id))
                .forEachOrdered(job ->
                        accounts.computeIfAbsent(job.account(), unseen -> new AccountBacklog(context.shares(), job)));
        Function<Alike, AccountBacklog> backlog =
                jobs -> Objects.requireNonNull(accounts.get(jobs.first().account()));
        choices.forEach(jobs -> backlog.apply(jobs).add(jobs.size(), jobs.count()));
        List<Alike> within = new ArrayList<>(choices);
        if (accounts.size() > 1) {
            ShareBound bound =
                    accounts.values().stream().map(AccountBacklog::bound).reduce(ShareBound.NONE, ShareBound::and);
            within.removeIf(jobs -> !backlog.apply(jobs)
                    .isWithin(bound, jobs.size(), backlog.apply(jobs).share()));
        }
        if (!context.snapshot().site().quotas().isEmpty()) {
            Set<Long> crowding = context.limits()
                    .line()
                    .crowdingOut(within.stream()
                            .filter(Alike::fitsNow)
                            .sorted(Comparator.comparing(Alike::first, byShare()))
                            .toList());
            within.removeIf(jobs -> crowding.contains(jobs.first().id()));
        }
        return within;
    }
}
