package dev.oarlock.core.plan;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Who has used how much of the cluster lately. Cores, GPUs and memory each count by their part of the cluster's whole.
 * A job that runs or is planned is charged an hour in advance, so that it weighs from the moment it is chosen.
 */
final class Shares {
    private static final long ADVANCE = 3600;

    private final Snapshot snapshot;
    private final long now;
    private final Map<String, Double> users = new HashMap<>();
    private final Map<String, Double> projects = new HashMap<>();
    private final Map<String, Double> planned = new HashMap<>();
    private final List<Charge> uncounted = new ArrayList<>();
    /** Starts at an hour of the whole cluster, so that on a new one a few seconds of use decide little. */
    private double total = ADVANCE;

    private boolean read;

    private record Charge(String user, Amounts amounts) {}

    Shares(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.now = now;
    }

    void charge(Job job, Amounts amounts) {
        if (!job.bestEffort() && job.sharing().inner() == 0) {
            uncounted.add(new Charge(job.user(), amounts));
        }
    }

    double of(Job job) {
        if (!read) {
            read();
        }
        for (Charge charge : uncounted) {
            planned.merge(charge.user, snapshot.cluster().partOfWhole(charge.amounts) * ADVANCE, Double::sum);
        }
        uncounted.clear();
        double weight = snapshot.site().fairShare().projectWeight();
        ShareWeights entitled = snapshot.site().fairShare().weights();
        double past = (1 - weight) * users.getOrDefault(job.user(), 0.0) / entitled.ofUser(job.user())
                + weight * projects.getOrDefault(job.project(), 0.0) / entitled.ofProject(job.project());
        double ahead = planned.getOrDefault(job.user(), 0.0) / entitled.ofUser(job.user());
        return (past + ahead) / (total + ahead);
    }

    RecentUse recentUse() {
        read();
        return new RecentUse(parts(users), parts(projects));
    }

    private Map<String, Double> parts(Map<String, Double> used) {
        Map<String, Double> parts = new TreeMap<>(used);
        parts.replaceAll((name, seconds) -> seconds == 0 ? 0 : seconds / (total - ADVANCE));
        return parts;
    }

    private void read() {
        read = true;
        Cluster cluster = snapshot.cluster();
        long halfLife = snapshot.site().fairShare().halfLife();
        snapshot.usage().toMap().forEach((account, usage) -> {
            Usage left = usage.decayedTo(now, halfLife);
            double gpuThousandths = left.gpuSeconds() * Pool.WHOLE_GPU;
            add(account, cluster.partOfWhole(left.coreSeconds(), gpuThousandths, left.memoryMbSeconds()));
        });
        snapshot.holdings().tallies().forEach((owner, tally) -> {
            if (!owner.bestEffort()) {
                add(new Account(owner.user(), owner.project()), cluster.partOfWhole(tally.usedUntil(now + ADVANCE)));
            }
        });
    }

    /** Whole millionths add up to the same in any order, so a replay repeats exactly. */
    private void add(Account account, double seconds) {
        double used = Math.rint(Math.max(0, seconds) * (1 << 20)) / (1 << 20);
        users.merge(account.user(), used, Double::sum);
        projects.merge(account.project(), used, Double::sum);
        total += used;
    }
}
