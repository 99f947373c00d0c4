package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.LongTree;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Waiting jobs that differ only in their id, submit time and inputs, such as the jobs of an array. What is true of one in a
 * cycle is true of the rest, so a cycle's cost follows the number of cohorts and not of jobs.
 */
public final class Cohort {
    private final Likeness kind;
    private final LongTree<Job> jobs;
    private final Job first;
    private final int size;

    /** What the jobs have in common. It outlives each version of the cohort, and so carries what is worth keeping. */
    static final class Likeness {
        private final Job job;
        private final int hash;
        private volatile @Nullable Object note;

        Likeness(Job job) {
            // Only what may differ is blanked, so a new field of a job tells cohorts apart without being named here.
            long array = job.arrayCap() > 0 ? job.array() : 0;
            this.job =
                    job.with(common -> common.id(1).submitTime(0).array(array).inputs(List.of()));
            hash = this.job.hashCode();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Likeness that && hash == that.hash && job.equals(that.job);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    Cohort(Likeness kind, LongTree<Job> jobs, int size) {
        this.size = size;
        this.kind = kind;
        this.jobs = jobs;
        this.first = Objects.requireNonNull(jobs.after(0));
    }

    Likeness kind() {
        return kind;
    }

    LongTree<Job> tree() {
        return jobs;
    }

    /** What the planner last worked out about these jobs. It is a cache, and no part of the cohort's value. */
    public @Nullable Object note() {
        return kind.note;
    }

    public void note(Object note) {
        kind.note = note;
    }

    public int size() {
        return size;
    }

    public Job first() {
        return first;
    }

    /** The job that follows this one by rank. */
    public @Nullable Job after(Job job) {
        return jobs.after(job.id());
    }

    public List<Job> jobs() {
        return jobs.values();
    }
}
