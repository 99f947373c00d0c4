package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.HashTree;

/** What fair share remembers of how each user has waited, beyond the jobs that wait now. Immutable. */
public record LongWaits(HashTree<Waiter, Spell> spells, HashTree<Waiter, Served> served) {
    static final LongWaits NONE = new LongWaits(HashTree.empty(), HashTree.empty());

    /** Queues and best-effort work are planned apart, so a start in one does not count in another. */
    record Waiter(String user, String queue, boolean bestEffort) {
        Waiter(Job job) {
            this(job.user(), job.queue(), job.bestEffort());
        }
    }

    /** A time throughout which one job of the owner's or another waited. */
    record Spell(long from, long until) {}

    /** The start of a job that had waited for the ageing time. */
    record Served(long job, long start) {}

    LongWaits started(Running running, long ageing) {
        Job job = running.job();
        Waiter owner = new Waiter(job);
        Served before = served.get(owner);
        // A later job must not take an earlier one's place, or the jobs between the two would never be overdue.
        boolean counts = running.start() - job.readyTime() >= ageing
                && (before == null || before.job > job.id() || running.start() >= before.start + ageing);
        return new LongWaits(
                spells.with(owner, new Spell(backloggedSince(job), running.start())),
                counts ? served.with(owner, new Served(job.id(), running.start())) : served);
    }

    /** Whether a job of this one's owner has started after a long wait, at this time or later. */
    public boolean servedSince(Job job, long time) {
        Served last = served.get(new Waiter(job));
        return last != null && last.start >= time;
    }

    /** Since when a waiting job's owner has had work waiting without a break, however little at a time. */
    public long backloggedSince(Job job) {
        Spell spell = spells.get(new Waiter(job));
        return spell == null || spell.until < job.readyTime() ? job.readyTime() : Math.min(spell.from, job.readyTime());
    }

    /**
     * From when a job's wait counts for the starvation guard: not before its owner's last long-waiting job, if that is
     * older, started. If every old job went first, a backlog would be served by arrival, and shares would mean nothing.
     */
    public long agesFrom(Job job) {
        Served last = served.get(new Waiter(job));
        return last == null || last.job > job.id() ? job.readyTime() : Math.max(job.readyTime(), last.start);
    }
}
