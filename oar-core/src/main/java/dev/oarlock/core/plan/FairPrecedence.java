package dev.oarlock.core.plan;

import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.LongWaits;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Whom fair share puts first among one queue's waiting jobs, whatever its policy would prefer. */
final class FairPrecedence {
    /** After so many half-lives, too little is left of a user's last long-waiting job to hold against the next. */
    private static final int HALF_LIVES_REMEMBERED = 4;

    private final PlanContext context;
    private final List<Candidate> candidates;
    private final FairShare settings;
    private final LongWaits longWaits;
    /** The users who have had their one overdue job in this pass. */
    private final Set<String> relieved = new HashSet<>();

    private double lightestBacklogged = Double.NaN;

    /** An account's oldest waiting job, and the parts of the cluster that all of them add up to. */
    private record AccountBacklog(Job oldest, double parts) {
        AccountBacklog plus(AccountBacklog other) {
            return new AccountBacklog(oldest.id() < other.oldest.id() ? oldest : other.oldest, parts + other.parts);
        }
    }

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
        if (hasAged(job)) {
            relieved.add(job.user());
        }
    }

    /** Lines the overdue jobs up first in their quotas, and returns each user's first that is within them. */
    List<Job> lineUpOverdue() {
        List<Job> overdue = new ArrayList<>(0);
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
            context.limits().lineUp(job, candidate.size());
            if (context.search().limiting(job, candidate.shapes()) == null) {
                settled.add(job.user());
                overdue.add(job);
            }
        }
        return overdue;
    }

    static boolean wasRelievedLately(Job job, Snapshot snapshot, long now) {
        long remembered = HALF_LIVES_REMEMBERED * snapshot.site().fairShare().halfLife();
        return snapshot.hints().longWaits().servedSince(job, now - remembered);
    }

    /** Otherwise one overdue job after another, each as large as the cluster, would take any share that they liked. */
    private boolean yieldsToLighterBacklog(Job job) {
        if (!wasRelievedLately(job, context.snapshot(), context.now())) {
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
        lineUpOverdue();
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
                .forEachOrdered(
                        candidate -> context.limits().lineUp(Objects.requireNonNull(candidate.next), candidate.size()));
    }

    private Comparator<Job> byShare() {
        return Comparator.comparingDouble(context.shares()::of).thenComparingLong(Job::id);
    }

    List<Alike> withinShares(List<Alike> choices) {
        Map<Account, AccountBacklog> accounts = new HashMap<>();
        for (Alike jobs : choices) {
            double parts = context.snapshot().cluster().partOfWhole(jobs.size()) * jobs.count();
            accounts.merge(jobs.first().account(), new AccountBacklog(jobs.first(), parts), AccountBacklog::plus);
        }
        List<Alike> within = new ArrayList<>(choices);
        if (accounts.size() > 1) {
            ShareBound bound = accounts.values().stream()
                    .map(backlog -> ShareBound.before(backlog.oldest, backlog.parts, context))
                    .reduce(ShareBound.NONE, ShareBound::and);
            within.removeIf(jobs -> {
                Job job = jobs.first();
                double backlog = Objects.requireNonNull(accounts.get(job.account())).parts;
                return !bound.admits(job, jobs.size(), context.shares().of(job), backlog, context);
            });
        }
        if (!context.snapshot().site().quotas().isEmpty()) {
            Set<Long> crowding = context.limits()
                    .crowdingOut(within.stream()
                            .filter(Alike::fitsNow)
                            .sorted(Comparator.comparing(Alike::first, byShare()))
                            .toList());
            within.removeIf(jobs -> crowding.contains(jobs.first().id()));
        }
        return within;
    }
}
