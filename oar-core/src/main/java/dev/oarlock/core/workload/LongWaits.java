package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.HashTree;

/** What fair share remembers of how each user has waited, beyond the jobs that wait now. Immutable. */
public record LongWaits(HashTree<Owner, Spell> spells, HashTree<Owner, Served> served) {
    static final LongWaits NONE = new LongWaits(HashTree.empty(), HashTree.empty());

    /** Queues and best-effort work are planned apart, so a start in one is no turn in another. */
    record Owner(String user, String queue, boolean bestEffort) {
        Owner(Job job) {
            this(job.user(), job.queue(), job.bestEffort());
        }
    }

    /** A time throughout which one job of the owner's or another waited. */
    record Spell(long from, long until) {}

    /** The last job to start after waiting for the ageing time. While it runs, its end is that of its walltime. */
    record Served(long job, long end) {}

    LongWaits started(Running running, long ageing) {
        Job job = running.job();
        Owner owner = new Owner(job);
        Served before = served.get(owner);
        // A later job must not take an earlier one's place, or the jobs between the two would never get their turn.
        boolean counts = running.start() - job.readyTime() >= ageing
                && (before == null || before.job > job.id() || running.start() >= before.end + ageing);
        return new LongWaits(
                spells.with(owner, new Spell(backloggedSince(job), running.start())),
                counts ? served.with(owner, new Served(job.id(), running.end())) : served);
    }

    LongWaits ended(Job job, long now) {
        Served last = served.get(new Owner(job));
        return last == null || last.job != job.id()
                ? this
                : new LongWaits(spells, served.with(new Owner(job), new Served(job.id(), now)));
    }

    /** Since when a waiting job's owner has had work waiting without a break, however little at a time. */
    public long backloggedSince(Job job) {
        Spell spell = spells.get(new Owner(job));
        return spell == null || spell.until < job.readyTime() ? job.readyTime() : Math.min(spell.from, job.readyTime());
    }

    /**
     * From when a job's wait counts for the starvation guard: not before its owner's last long-waiting job, if that is
     * older, has ended. If every old job went first, a backlog would be served by arrival, and shares would mean nothing.
     */
    public long agesFrom(Job job) {
        Served last = served.get(new Owner(job));
        return last == null || last.job > job.id() ? job.readyTime() : Math.max(job.readyTime(), last.end);
    }
}
