package dev.oarlock.core.plan.fairness;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;

/**
 * The highest used share that an account may have and still be served before other accounts' waiting jobs. It leaves a
 * policy room to shorten waits, and takes the room away as either side builds up a backlog, since only then does the
 * order decide who gets how much.
 *
 * @param tight what is left of it once there is no room
 * @param forWideJob the looser bound for a wide job of a user who holds nothing else. Without it, light users' narrow
 *     jobs keep breaking into the space that drains for such a job, and much of the cluster stands idle
 */
public record ShareBound(double tight, double forAnyJob, double forWideJob) {
    public static final ShareBound NONE =
            new ShareBound(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);

    /** Shares within this factor of each other always count as equal. */
    public static final double EQUAL = 1.1;

    /** The most by which a share may exceed that of a user who has only just begun to wait. */
    private static final double WIDEST_GAP = 1.0 / 3;

    /** For a wide job the gap is wider by this many times the waiting user's share, so it stays narrow for a newcomer. */
    private static final double WIDE_OPENING = 1000;

    /** The ageing times of waiting after which a job may no longer be passed. */
    private static final double LONG_WAIT = 2;

    /** The ageing times after which that holds for a user who has always had some job waiting. */
    private static final double LASTING_BACKLOG = 4;

    /** A user whose waiting jobs would fill the cluster this many times neither passes others nor is passed. */
    private static final double DEEP_BACKLOG = 16;

    /** The smallest part of the cluster that makes a job wide. */
    private static final double LEAST_WIDE = 0.2;

    /** A job that takes more would shut everyone else out, and gets no looser bound. */
    private static final double MOST_WIDE = 0.5;

    /** The bound that an account sets, from its oldest waiting job and the parts of the cluster that all add up to. */
    static ShareBound before(Job oldest, double backlog, UsedShares shares) {
        Snapshot snapshot = shares.snapshot();
        double share = shares.of(oldest);
        double ageing = (double) snapshot.site().fairShare().ageing();
        double waited = (shares.now() - oldest.readyTime()) / ageing / LONG_WAIT;
        double backlogged =
                (shares.now() - snapshot.hints().longWaits().backloggedSince(oldest)) / ageing / LASTING_BACKLOG;
        double gap = WIDEST_GAP * shares.scale();
        return new ShareBound(
                EQUAL * share,
                EQUAL * share + open(Math.max(waited, backlogged), backlog) * gap,
                EQUAL * share + open(waited, backlog) * (gap + WIDE_OPENING * share));
    }

    private static double open(double lasted, double backlog) {
        return Math.max(0, 1 - Math.max(lasted, backlog / DEEP_BACKLOG));
    }

    public ShareBound and(ShareBound other) {
        return tight <= other.tight && forAnyJob <= other.forAnyJob && forWideJob <= other.forWideJob
                ? this
                : new ShareBound(
                        Math.min(tight, other.tight),
                        Math.min(forAnyJob, other.forAnyJob),
                        Math.min(forWideJob, other.forWideJob));
    }

    /** For a job of an account with this share, and this backlog in parts of the cluster. */
    boolean admits(Job job, Amounts size, double share, double backlog, UsedShares shares) {
        if (share <= tight || share <= tight + open(0, backlog) * (forAnyJob - tight)) {
            return true;
        }
        if (share > forWideJob) {
            return false;
        }
        double part = shares.snapshot().cluster().partOfWhole(size);
        return part >= LEAST_WIDE && part <= MOST_WIDE && !shares.holdsAny(job.user());
    }
}
