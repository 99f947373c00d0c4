package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.HashTree;

/**
 * Rations the starvation guard, by remembering each user's last job that started after a long wait. If every old job
 * went first, a long backlog would be served in order of arrival, and shares would mean nothing. Immutable.
 */
public record LongWaits(HashTree<Key, Served> last) {
    static final LongWaits NONE = new LongWaits(HashTree.empty());

    /** Queues and best-effort work are planned apart, so a start in one is no turn in another. */
    record Key(String user, String queue, boolean bestEffort) {
        Key(Job job) {
            this(job.user(), job.queue(), job.bestEffort());
        }
    }

    /** While the job runs, {@code end} is when its walltime is over. */
    record Served(long job, long end) {}

    LongWaits started(Running running, long ageing) {
        Job job = running.job();
        if (running.start() - job.readyTime() < ageing) {
            return this;
        }
        Served before = last.get(new Key(job));
        // A later job must not take an earlier one's place, or the jobs between the two would never get their turn.
        boolean earlierCounts = before != null && before.job < job.id() && running.start() < before.end + ageing;
        return earlierCounts ? this : new LongWaits(last.with(new Key(job), new Served(job.id(), running.end())));
    }

    LongWaits ended(Job job, long now) {
        Served served = last.get(new Key(job));
        return served == null || served.job != job.id()
                ? this
                : new LongWaits(last.with(new Key(job), new Served(job.id(), now)));
    }

    /** From when a job's wait counts for the guard: not before its owner's last long-waiting job, if older, has ended. */
    public long agesFrom(Job job) {
        Served served = last.get(new Key(job));
        return served == null || served.job > job.id() ? job.readyTime() : Math.max(job.readyTime(), served.end);
    }
}
