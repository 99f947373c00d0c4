package dev.oarlock.core.plan.fairness;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Job;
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
public final class UsedShares {
    private static final long ADVANCE = 3600;

    /** After so many half-lives, too little is left of a user's last long-waiting job to hold against the next. */
    private static final int HALF_LIVES_REMEMBERED = 4;

    private final Snapshot snapshot;
    private final FairShare settings;
    private final long now;
    private final Map<String, Use> users = new HashMap<>();
    private final Map<String, Use> projects = new HashMap<>();
    private final Use total = new Use();
    private final List<Charge> uncounted = new ArrayList<>();
    private boolean read;

    private record Charge(Job job, Amounts amounts) {}

    /** In seconds of the whole cluster. All but {@code plain} are divided by the user's and the project's weights. */
    private static final class Use {
        double plain;
        double past;
        double planned;
        boolean holds;

        /** The part of the cluster that best-effort jobs hold now. It is free, and only orders best-effort jobs. */
        double borrowed;
    }

    public UsedShares(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.now = now;
        settings = snapshot.site().fairShareAt(now);
    }

    Snapshot snapshot() {
        return snapshot;
    }

    long now() {
        return now;
    }

    public void charge(Job job, Amounts amounts) {
        if (!job.sharing().needsContainer()) {
            uncounted.add(new Charge(job, amounts));
        }
    }

    /** The user's part of all weighted use, raised towards the project's. So spreading work over projects gains nothing. */
    public double of(Job job) {
        update();
        Use user = use(users, job.user());
        // The users of the default project are no group, so none of them answers for the others' use.
        Use project = Spelling.same(job.project(), Access.NO_PROJECT) ? user : ofProject(job.project());
        // Best-effort jobs take no notice of what is planned for later.
        double ahead = job.bestEffort() ? 0 : 1;
        double own = user.past + ahead * user.planned;
        double used = own + settings.projectWeight() * Math.max(0, project.past + ahead * project.planned - own);
        // With an hour of the whole cluster in the total, a few seconds of use decide little on a new one.
        return used / (ADVANCE + total.past + ahead * user.planned) + (1 - ahead) * user.borrowed;
    }

    /** From 0 to 1: below an hour of the whole cluster's use, all shares are smaller by about this factor. */
    double scale() {
        update();
        return Math.min(1, total.past / ADVANCE);
    }

    /** Whether a job of the user's runs, or has been started or reserved for in this plan. */
    boolean holdsAny(String user) {
        update();
        return use(users, user).holds;
    }

    /** Whether a job of this one's owner was served lately, after waiting long enough to be overdue. */
    public boolean wasRelievedLately(Job job) {
        return snapshot.hints().longWaits().servedSince(job, now - HALF_LIVES_REMEMBERED * settings.halfLife());
    }

    public RecentUse recentUse() {
        update();
        return new RecentUse(parts(users), Spelling.byName(parts(projects)));
    }

    private Map<String, Double> parts(Map<String, Use> used) {
        Map<String, Double> parts = new TreeMap<>();
        used.forEach((name, use) -> parts.put(name, use.plain == 0 ? 0 : use.plain / total.plain));
        return parts;
    }

    private static Use use(Map<String, Use> byName, String name) {
        return byName.computeIfAbsent(name, unseen -> new Use());
    }

    private Use ofProject(String name) {
        return use(projects, Spelling.key(name));
    }

    private void update() {
        if (!read) {
            read = true;
            read();
        }
        for (int at = 0; at < uncounted.size(); at++) {
            Account account = uncounted.get(at).job.account();
            if (uncounted.get(at).job.bestEffort()) {
                borrow(account, uncounted.get(at).amounts);
                continue;
            }
            double seconds = snapshot.cluster().partOfWhole(uncounted.get(at).amounts) * ADVANCE;
            double weighted = seconds / settings.weights().of(account);
            use(users, account.user()).planned += weighted;
            use(users, account.user()).holds = true;
            ofProject(account.project()).planned += weighted;
        }
        uncounted.clear();
    }

    private void read() {
        Cluster cluster = snapshot.cluster();
        snapshot.usage().forEach((account, usage) -> {
            Usage left = usage.decayedTo(now, settings.halfLife());
            double gpuThousandths = left.gpuSeconds() * Pool.WHOLE_GPU;
            add(account, cluster.partOfWhole(left.coreSeconds(), gpuThousandths, left.memoryMbSeconds()));
        });
        snapshot.holdings().tallies().forEach((owner, tally) -> {
            Account account = new Account(owner.user(), owner.project());
            if (owner.bestEffort()) {
                borrow(account, tally.amounts());
            } else {
                add(account, cluster.partOfWhole(tally.usedUntil(now + ADVANCE)));
                use(users, owner.user()).holds = true;
            }
        });
    }

    private void borrow(Account account, Amounts amounts) {
        use(users, account.user()).borrowed += rounded(
                snapshot.cluster().partOfWhole(amounts) / settings.weights().of(account));
    }

    private void add(Account account, double seconds) {
        double plain = rounded(seconds);
        double weighted = rounded(seconds / settings.weights().of(account));
        for (Use use : List.of(use(users, account.user()), ofProject(account.project()), total)) {
            use.plain += plain;
            use.past += weighted;
        }
    }

    /** Whole millionths add up to the same in any order, so a replay repeats exactly. */
    private static double rounded(double seconds) {
        return Math.rint(Math.max(0, seconds) * (1 << 20)) / (1 << 20);
    }
}
