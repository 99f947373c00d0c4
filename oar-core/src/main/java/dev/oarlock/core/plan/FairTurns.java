package dev.oarlock.core.plan;

import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Whom fair share puts first among one queue's waiting jobs, whatever its policy would prefer. */
final class FairTurns {
    private final Round round;
    private final List<Candidate> candidates;
    private final long ageing;
    /** The users who have had their one overdue job in this pass. */
    private final Set<String> relieved = new HashSet<>();

    FairTurns(Round round, List<Candidate> candidates) {
        this.round = round;
        this.candidates = candidates;
        ageing = round.snapshot().site().fairShare().ageing();
    }

    private boolean isOverdue(Job job) {
        return round.now() - job.readyTime() >= ageing
                && round.now() - round.snapshot().hints().longWaits().agesFrom(job) >= ageing;
    }

    void served(Job job) {
        if (isOverdue(job)) {
            relieved.add(job.user());
        }
    }

    /** Each user's first overdue job that is within its quotas. One that is not keeps its place in them instead. */
    List<Job> overdue() {
        List<Job> overdue = new ArrayList<>(0);
        Set<String> users = new HashSet<>(relieved);
        for (Candidate candidate : candidates) {
            Job job = candidate.next;
            if (job != null && !users.contains(job.user()) && isOverdue(job)) {
                takeTurnInQuotas(candidate);
                if (round.search().limiting(job, candidate.shapes()) == null) {
                    users.add(job.user());
                    overdue.add(job);
                }
            }
        }
        return overdue;
    }

    /** For a policy that picks jobs one by one, and never sees those over a quota: the lightest user's go first. */
    void lineUpInQuotas() {
        if (round.snapshot().site().quotas().isEmpty()) {
            return;
        }
        overdue();
        record Ranked(Candidate candidate, double share) {}
        candidates.stream()
                .filter(candidate -> candidate.next != null && round.limits().appliesTo(candidate.next))
                .map(candidate -> new Ranked(candidate, round.shares().of(candidate.sample())))
                .sorted(Comparator.comparingDouble(Ranked::share))
                .forEachOrdered(ranked -> takeTurnInQuotas(ranked.candidate));
    }

    private void takeTurnInQuotas(Candidate candidate) {
        round.limits()
                .takeTurn(Objects.requireNonNull(candidate.next), candidate.size(), () -> round.mayStart(candidate));
    }

    List<Alike> withinShares(List<Alike> choices) {
        Map<Account, Waiting> accounts = new HashMap<>();
        for (Alike jobs : choices) {
            double parts = round.snapshot().cluster().partOfWhole(jobs.size()) * jobs.count();
            accounts.merge(jobs.first().account(), new Waiting(jobs.first(), parts), Waiting::plus);
        }
        if (accounts.size() < 2) {
            return choices;
        }
        ShareBound bound = accounts.values().stream()
                .map(waiting -> ShareBound.before(waiting.oldest, waiting.parts, round))
                .reduce(ShareBound.NONE, ShareBound::and);
        return choices.stream()
                .filter(jobs -> bound.admits(
                        jobs.first(),
                        jobs.size(),
                        round.shares().of(jobs.first()),
                        Objects.requireNonNull(accounts.get(jobs.first().account())).parts,
                        round))
                .toList();
    }

    private record Waiting(Job oldest, double parts) {
        Waiting plus(Waiting other) {
            return new Waiting(oldest.id() < other.oldest.id() ? oldest : other.oldest, parts + other.parts);
        }
    }
}
