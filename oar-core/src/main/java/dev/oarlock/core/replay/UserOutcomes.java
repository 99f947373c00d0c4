package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Sets what each user received in a replay against what they were due. It is apart from {@link Metrics}, so that
 * training does not pay for it.
 *
 * <p>At each instant, what all jobs hold together is divided anew by weighted max-min fairness. To divide the whole
 * cluster would leave everybody short wherever GPUs run out before cores do, which says nothing of fairness.
 */
public final class UserOutcomes {
    private static final Comparator<UserOutcome> WORST_FIRST = Comparator.comparingLong(
                    (UserOutcome user) -> -Math.round(user.timeOwed()))
            .thenComparingDouble(user -> -user.meanWait())
            .thenComparing(UserOutcome::user);
    private static final Comparator<UserLedger> SOONEST_SATISFIED =
            Comparator.comparingDouble(user -> user.demandPerWeight);

    /** One job joins (1) or leaves (-1) its user's waiting and running jobs. */
    private record DemandChange(long time, UserLedger user, double size, double weight, int waiting, int running) {}

    private UserOutcomes() {}

    /** Every user of a replay on that setup, the one who is owed most first. */
    public static List<UserOutcome> of(Schedule schedule, Setup setup, Policies policies) {
        Map<String, UserLedger> users = new HashMap<>();
        List<DemandChange> changes = new ArrayList<>();
        ShareWeights weights = setup.fairShare().weights();
        long[] eligible = EligibleTimes.times(schedule);
        Map<Request, Amounts> unmet = sizesOfNeverStarted(schedule, setup, policies);
        for (int rank = 0; rank < schedule.size(); rank++) {
            Job job = schedule.job(rank).job();
            UserLedger user = users.computeIfAbsent(job.user(), UserLedger::new);
            user.count(schedule.waited(rank));
            if (job.bestEffort()) {
                continue;
            }
            double size = schedule.cluster()
                    .partOfWhole(
                            schedule.ran(rank)
                                    ? schedule.amounts(rank)
                                    : unmet.getOrDefault(job.alternatives().get(0), Amounts.NONE));
            double weight = Math.max(1, (double) weights.ofUser(job.user()) * weights.ofProject(job.project()));
            boolean waited = eligible[rank] < schedule.start(rank);
            if (waited) {
                changes.add(new DemandChange(eligible[rank], user, size, weight, 1, 0));
            }
            changes.add(new DemandChange(schedule.start(rank), user, size, weight, waited ? -1 : 0, 1));
            changes.add(new DemandChange(schedule.end(rank), user, size, weight, 0, -1));
        }
        changes.sort(Comparator.comparingLong(DemandChange::time));
        play(changes);
        return users.values().stream()
                .map(UserLedger::outcome)
                .sorted(WORST_FIRST)
                .toList();
    }

    /** These jobs have no allocation to measure, and yet their owners asked for something. */
    private static Map<Request, Amounts> sizesOfNeverStarted(Schedule schedule, Setup setup, Policies policies) {
        Map<Request, Amounts> sizes = new HashMap<>();
        if (schedule.neverStarted() > 0) {
            Planner planner = new Planner(policies, PolicyRunner.DIRECT);
            Snapshot empty = setup.workload(0).snapshot();
            for (int rank = 0; rank < schedule.size(); rank++) {
                if (!schedule.ran(rank)) {
                    sizes.computeIfAbsent(
                            schedule.job(rank).job().alternatives().get(0), request -> planner.least(empty, request));
                }
            }
        }
        return sizes;
    }

    private static void play(List<DemandChange> changes) {
        List<UserLedger> active = new ArrayList<>();
        int waiting = 0;
        long now = 0;
        for (DemandChange change : changes) {
            if (waiting > 0 && change.time > now) {
                divide(active, change.time - now);
            }
            now = change.time;
            waiting += change.waiting;
            boolean wasActive = change.user.isActive();
            change.user.apply(change);
            if (!wasActive) {
                active.add(change.user);
            } else if (!change.user.isActive()) {
                active.remove(change.user);
            }
        }
    }

    /** Those who ask for less than their part are served first, and what they leave goes to the others. */
    private static void divide(List<UserLedger> active, long seconds) {
        // The list stays nearly sorted from one instant to the next, so this takes about one pass.
        active.sort(SOONEST_SATISFIED);
        double left = 0;
        double weights = 0;
        for (UserLedger user : active) {
            left += user.held;
            weights += user.weight;
        }
        for (UserLedger user : active) {
            double due = Math.min(user.demand, left * user.weight / weights);
            left -= due;
            weights -= user.weight;
            if (user.waiting > 0) {
                user.timeWaiting += seconds;
                user.received += user.held * seconds;
                user.due += due * seconds;
            }
        }
    }

    /** One user's state at the present instant, and their sums so far. Amounts are parts of the cluster. */
    private static final class UserLedger {
        private final String name;
        private int waiting;
        private int running;
        private double held;
        private double demand;
        private double weightedDemand;
        private double weight;
        private double demandPerWeight;

        private int jobs;
        private long totalWait;
        private long maxWait;
        private long timeWaiting;
        private double received;
        private double due;

        UserLedger(String name) {
            this.name = name;
        }

        void count(long wait) {
            jobs++;
            totalWait += wait;
            maxWait = Math.max(maxWait, wait);
        }

        boolean isActive() {
            return waiting + running > 0;
        }

        void apply(DemandChange change) {
            waiting += change.waiting;
            running += change.running;
            double added = (change.waiting + change.running) * change.size;
            // Sums return to exactly 0, so that rounding errors do not pile up.
            held = running == 0 ? 0 : held + change.running * change.size;
            demand = isActive() ? demand + added : 0;
            weightedDemand = isActive() ? weightedDemand + added * change.weight : 0;
            // The mean of their jobs' weights, by size: to spread work over projects gains no share.
            weight = demand > 0 ? Math.max(1, weightedDemand / demand) : 1;
            demandPerWeight = demand / weight;
        }

        UserOutcome outcome() {
            long over = Math.max(1, timeWaiting);
            return new UserOutcome(
                    name, jobs, (double) totalWait / jobs, maxWait, timeWaiting, received / over, due / over);
        }
    }
}
