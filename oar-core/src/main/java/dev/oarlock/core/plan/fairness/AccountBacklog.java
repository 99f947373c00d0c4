package dev.oarlock.core.plan.fairness;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.workload.Job;

/** One account's waiting jobs in a batch, as fair share weighs them against the other accounts'. */
public final class AccountBacklog {
    private final UsedShares shares;
    private final Job oldest;

    /** How many times the jobs would fill the cluster. */
    private double parts;

    public AccountBacklog(UsedShares shares, Job oldest) {
        this.shares = shares;
        this.oldest = oldest;
    }

    public void add(Amounts size, int count) {
        parts += shares.snapshot().cluster().partOfWhole(size) * count;
    }

    /** The account's used share as it stands, which rises as its jobs are served. */
    public double share() {
        return shares.of(oldest);
    }

    /** The bound that these jobs set on the other accounts. */
    public ShareBound bound() {
        return ShareBound.before(oldest, parts, shares);
    }

    /** Whether a job of this size may be served next, given the {@link #share} that was last read. */
    public boolean isWithin(ShareBound bound, Amounts size, double share) {
        return bound.admits(oldest, size, share, parts, shares);
    }
}
