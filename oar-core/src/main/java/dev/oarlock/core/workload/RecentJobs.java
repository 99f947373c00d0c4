package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.LongTree;
import java.util.List;

/**
 * The site's last jobs to end, whoever owned them. Immutable.
 *
 * @param count how many have ever been added, which is also the key of the next
 */
public record RecentJobs(LongTree<Ended> byOrder, long count) {
    public static final int KEPT = 2000;

    static final RecentJobs NONE = new RecentJobs(LongTree.empty(), 0);

    public record Ended(Job job, long start, long end) {
        public long seconds() {
            return end - start;
        }
    }

    RecentJobs with(Job job, long start, long end) {
        LongTree<Ended> kept = count < KEPT ? byOrder : byOrder.without(count - KEPT);
        return new RecentJobs(kept.with(count, new Ended(job, start, end)), count + 1);
    }

    /** In the order in which they ended. */
    public List<Ended> all() {
        return byOrder.values();
    }
}
