package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.fairness.AccountBacklog;
import dev.oarlock.core.plan.fairness.ShareBound;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A priority queue of a batch's cohorts, in a policy's order. Where used shares count, each account has a lane of its
 * own, so that serving one job moves a lane and not each of its cohorts.
 */
final class CohortLineup {
    private final Order order;
    private final PlanContext context;
    private final List<AccountLane> lanes = new ArrayList<>(1);
    private @Nullable AccountLane current;

    private record RankedCohort(Candidate candidate, Job job, double key) implements Comparable<RankedCohort> {
        @Override
        public int compareTo(RankedCohort other) {
            return compare(job, key, other.job, other.key);
        }
    }

    private final class AccountLane {
        final PriorityQueue<RankedCohort> entries;
        final AccountBacklog backlog;
        double share;
        ShareBound bound = ShareBound.NONE;

        AccountLane(List<RankedCohort> entries) {
            this.entries = new PriorityQueue<>(entries);
            backlog = new AccountBacklog(context.shares(), entries.get(0).job);
            if (order.keepsToShares()) {
                entries.forEach(entry -> backlog.add(entry.candidate.size(), entry.candidate.unserved()));
            }
        }

        /** Reads the account's share again, and says whether it has changed. */
        boolean refresh() {
            double before = share;
            share = backlog.share();
            bound = order.keepsToShares() ? backlog.bound() : bound;
            return share != before;
        }

        boolean isBefore(AccountLane other) {
            RankedCohort head = entries.element();
            RankedCohort rival = other.entries.element();
            double weight = order.shareWeight();
            return compare(head.job, head.key + weight * share, rival.job, rival.key + weight * other.share) < 0;
        }

        boolean isWithin(ShareBound tightest) {
            return backlog.isWithin(tightest, entries.element().candidate.size(), share);
        }
    }

    CohortLineup(List<Candidate> candidates, Order order, PlanContext context) {
        this.order = order;
        this.context = context;
        boolean byAccount = order.shareWeight() != 0 || order.keepsToShares();
        Map<Object, List<RankedCohort>> entries = new LinkedHashMap<>();
        for (Candidate candidate : candidates) {
            Job job = candidate.next;
            if (job != null) {
                entries.computeIfAbsent(byAccount ? job.account() : order, lane -> new ArrayList<>())
                        .add(new RankedCohort(candidate, job, order.key(job)));
            }
        }
        entries.values().forEach(lane -> lanes.add(new AccountLane(lane)));
        if (lanes.size() > 1) {
            lanes.forEach(AccountLane::refresh);
        }
    }

    /** Claimants, then jobs moved to the front, then by key and rank. */
    static int compare(Job one, double key, Job other, double otherKey) {
        if (one.claimant() != other.claimant()) {
            return one.claimant() ? -1 : 1;
        }
        if (one.promotion() != other.promotion()) {
            return Long.compare(other.promotion(), one.promotion());
        }
        int byKey = key == otherKey ? 0 : Double.compare(key, otherKey);
        return byKey != 0 ? byKey : Long.compare(one.id(), other.id());
    }

    /** The cohort whose next job comes first. It is out of the lineup until it is put back. */
    @Nullable
    Candidate poll() {
        if (current != null && current.entries.isEmpty()) {
            lanes.remove(current);
        } else if (current != null && lanes.size() > 1) {
            current.refresh();
        }
        // A start raises the shares of its user's and its project's other lanes too, which shows when one comes first.
        do {
            current = first();
        } while (current != null && lanes.size() > 1 && current.refresh());
        return current == null ? null : current.entries.remove().candidate;
    }

    private @Nullable AccountLane first() {
        ShareBound tightest = ShareBound.NONE;
        for (AccountLane lane : lanes) {
            tightest = tightest.and(lane.bound);
        }
        AccountLane first = null;
        for (AccountLane lane : lanes) {
            first = (first == null || lane.isBefore(first)) && lane.isWithin(tightest) ? lane : first;
        }
        return first;
    }

    /** Returns the cohort that was polled last, if it has a job left. */
    void putBack(Candidate candidate) {
        if (current != null && candidate.next != null) {
            current.entries.add(new RankedCohort(candidate, candidate.next, order.key(candidate.next)));
        }
    }

    /** Drops the cohorts that follow the one polled last in its lane, for as long as they pass a test. */
    void skipWhile(Predicate<Candidate> skipped) {
        while (current != null && !current.entries.isEmpty() && skipped.test(current.entries.element().candidate)) {
            current.entries.remove();
        }
    }

    void retain(Predicate<Candidate> keep) {
        lanes.forEach(lane -> lane.entries.removeIf(entry -> !keep.test(entry.candidate)));
        lanes.removeIf(lane -> lane.entries.isEmpty());
    }
}
