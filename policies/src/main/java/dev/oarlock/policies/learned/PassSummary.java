package dev.oarlock.policies.learned;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cluster and the queue as they stand within one pass, summed up for the features. Sizes are parts of the cluster.
 * Nothing is worked out before it is asked for, since most passes leave no choice.
 */
final class PassSummary {
    /** No job is passed over for its owner's others for longer than so many of the longest walltime, or two weeks. */
    private static final int PATIENCE_IN_WALLTIMES = 8;

    private static final long MOST_PATIENCE = 14 * 86_400;
    private static final double MINUTE = 60;

    /** On a large cluster an even sample stands for the running jobs, so that a cycle's cost does not follow theirs. */
    private static final int MOST_HOLDERS = 1024;

    private final Pass pass;
    private final Judge judge;
    private final long now;
    private final Amounts capacity;
    private final List<Occupant> holders = new ArrayList<>();
    private final Map<String, UserHabits> users = new HashMap<>();
    private final Map<Long, Double> runTimes = new HashMap<>();
    private List<Alike> waiting = List.of();
    private boolean holdersRead;
    private boolean sorted;
    private @Nullable WorkTotals totals;
    private @Nullable TimelineImage outlook;
    private double askedBacklog;
    private double predictedBacklog;
    private double largestNode;
    private boolean reserved;

    /** A job that holds resources until its walltime is over, as far as anyone knows. */
    record Occupant(Job job, long start, long end, Amounts amounts, double share) {}

    /**
     * Sums over the jobs that run and wait.
     *
     * @param longest the longest walltime of any of them, which is the scale of time
     * @param backlog the seconds that the whole cluster would need for all their walltimes
     * @param widest the largest share that a waiting job asks for
     * @param widestBlocked the largest that does not fit now, in {@link Amounts#coreEquivalents}
     */
    record WorkTotals(
            double free, double longest, double backlog, long oldestWait, double widest, double widestBlocked) {}

    PassSummary(Pass pass, Judge judge) {
        this.pass = pass;
        this.judge = judge;
        now = pass.now();
        capacity = pass.cluster().capacity();
    }

    Pass pass() {
        return pass;
    }

    Amounts capacity() {
        return capacity;
    }

    boolean hasSeveralNodes() {
        return pass.cluster().nodes().size() > 1;
    }

    /** In {@link Amounts#coreEquivalents}. */
    double largestNode() {
        if (largestNode == 0) {
            largestNode = 1;
            for (Node node : pass.cluster().nodes()) {
                long gpus = (long) node.hardware().gpus().size() * Pool.WHOLE_GPU;
                largestNode = Math.max(largestNode, new Amounts(node.hardware().cores(), gpus, 0).coreEquivalents());
            }
        }
        return largestNode;
    }

    TimelineImage outlook() {
        if (outlook == null) {
            outlook = new TimelineImage(this);
        }
        return outlook;
    }

    void update(List<Alike> stillWaiting) {
        waiting = stillWaiting;
        outlook = null;
        totals = null;
        askedBacklog = 0;
    }

    void started(Job job, Amounts size) {
        holders.add(new Occupant(job, now, now + job.walltime(), size, share(size)));
        sorted = false;
    }

    void reserved() {
        reserved = true;
    }

    boolean hasReserved() {
        return reserved;
    }

    int kindsWaiting() {
        return waiting.size();
    }

    long waited(Job job) {
        return Math.max(0, now - job.readyTime());
    }

    /** The choices, less those of a user whose oldest job has been passed over for too long. That job stays. */
    List<Alike> withinPatience(List<Alike> choices) {
        double patience = Math.min(MOST_PATIENCE, PATIENCE_IN_WALLTIMES * totals().longest);
        if (reserved || totals().oldestWait <= patience) {
            return choices;
        }
        Map<String, Job> oldest = new HashMap<>();
        for (Alike jobs : choices) {
            oldest.merge(jobs.first().user(), jobs.first(), (one, other) -> waited(other) > waited(one) ? other : one);
        }
        List<Alike> within = new ArrayList<>(choices);
        within.removeIf(jobs -> {
            Job first = Objects.requireNonNull(oldest.get(jobs.first().user()));
            return first.id() != jobs.first().id() && waited(first) > patience;
        });
        return within;
    }

    /** The mean of the parts of the cluster's cores and, if it has any, its GPUs. */
    double share(Amounts amounts) {
        return share(amounts, capacity);
    }

    static double share(Amounts amounts, Amounts whole) {
        double cores = (double) amounts.cores() / Math.max(1, whole.cores());
        return whole.gpuThousandths() == 0 ? cores : (cores + amounts.gpus() / whole.gpus()) / 2;
    }

    WorkTotals totals() {
        if (totals == null) {
            totals = sum();
        }
        return totals;
    }

    private WorkTotals sum() {
        readHolders();
        users.values().forEach(UserHabits::clearPresent);
        long longest = 1;
        double backlog = MINUTE;
        for (Occupant holder : holders) {
            longest = Math.max(longest, holder.end - holder.start);
            backlog += holder.share * (holder.end - now);
        }
        long oldest = 0;
        double widest = 0;
        double widestBlocked = 0;
        for (Alike jobs : waiting) {
            double share = share(jobs.size());
            longest = Math.max(longest, jobs.first().walltime());
            backlog += share * jobs.first().walltime() * jobs.count();
            oldest = Math.max(oldest, waited(jobs.first()));
            widest = Math.max(widest, share);
            widestBlocked =
                    Math.max(widestBlocked, jobs.fitsNow() ? 0 : jobs.size().coreEquivalents());
            users.computeIfAbsent(jobs.first().user(), user -> new UserHabits(pass, user))
                    .waits(jobs.count());
        }
        for (Occupant holder : holders) {
            UserHabits habits = users.get(holder.job.user());
            if (habits != null) {
                habits.holds(holder);
            }
        }
        return new WorkTotals(share(pass.free()), (double) longest, backlog, oldest, widest, widestBlocked);
    }

    private void readHolders() {
        if (!holdersRead) {
            holdersRead = true;
            List<Running> all = pass.running();
            int step = 1 + all.size() / (MOST_HOLDERS + 1);
            for (int at = 0; at < all.size(); at += step) {
                Running running = all.get(at);
                // Best-effort jobs give way, and a container stands for the jobs within it.
                if (!running.job().bestEffort() && running.allocation().parent() == Allocation.NO_PARENT) {
                    Amounts held =
                            pass.cluster().amountsOf(running.allocation()).times(step);
                    holders.add(new Occupant(running.job(), running.start(), running.endAsOf(now), held, share(held)));
                }
            }
        }
    }

    /** By their expected ends. */
    List<Occupant> holders() {
        totals();
        if (!sorted) {
            sorted = true;
            holders.sort((one, other) -> Long.compare(one.end, other.end));
        }
        return holders;
    }

    /** For the owner of a waiting job. */
    UserHabits habits(Job job) {
        totals();
        return Objects.requireNonNull(users.get(job.user()));
    }

    /** The logarithm of a waiting job's expected run time over its walltime. It is predicted once in a pass. */
    double runTime(Alike jobs) {
        UserHabits habits = habits(jobs.first());
        return runTimes.computeIfAbsent(
                jobs.first().id(),
                unseen -> habits.isKnown()
                        ? Math.min(0, judge.runTime(jobs.first(), RunFeatures.of(jobs, habits, this)))
                        : 0);
    }

    /** The seconds that the whole cluster is expected to need for the waiting jobs. */
    double predictedBacklog() {
        predict();
        return predictedBacklog;
    }

    /** The part of their walltimes that the waiting jobs are expected to use. */
    double walltimeUsed() {
        predict();
        return askedBacklog == 0 ? 1 : predictedBacklog / askedBacklog;
    }

    /** 0 if the waiting jobs are expected to use their walltimes, up to 1 for half or less. */
    double walltimeDoubt() {
        return Math.min(1, 2 * (1 - walltimeUsed()));
    }

    private void predict() {
        if (askedBacklog == 0) {
            predictedBacklog = 0;
            for (Alike jobs : waiting) {
                double asked = share(jobs.size()) * jobs.count() * jobs.first().walltime();
                askedBacklog += asked;
                predictedBacklog += asked * Math.exp(runTime(jobs));
            }
        }
    }

    /** The seconds until so much of the cluster is free, wherever it may lie. */
    long untilFree(double share) {
        double free = totals().free;
        long time = now;
        List<Occupant> byEnd = holders();
        for (int at = 0; at < byEnd.size() && free < share - 1e-9; at++) {
            free += byEnd.get(at).share;
            time = byEnd.get(at).end;
        }
        return time - now;
    }
}
