package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The jobs that wait or are on hold. Immutable. */
public final class Backlog {
    static final Backlog EMPTY = new Backlog(LongTree.empty(), HashTree.empty(), Counts.EMPTY, Counts.EMPTY);

    private final LongTree<Entry> entries;
    private final HashTree<Cohort.Kind, Cohort> cohorts;
    private final Counts arrays;
    private final Counts earliestStarts;

    private record Entry(Job job, Cohort.@Nullable Kind kind) {}

    private Backlog(
            LongTree<Entry> entries, HashTree<Cohort.Kind, Cohort> cohorts, Counts arrays, Counts earliestStarts) {
        this.entries = entries;
        this.cohorts = cohorts;
        this.arrays = arrays;
        this.earliestStarts = earliestStarts;
    }

    /** The job must not be here yet. */
    Backlog with(Job job) {
        Cohort.Kind kind = null;
        HashTree<Cohort.Kind, Cohort> changed = cohorts;
        if (!job.held()) {
            kind = new Cohort.Kind(job);
            Cohort cohort = cohorts.get(kind);
            kind = cohort == null ? kind : cohort.kind();
            LongTree<Job> jobs = cohort == null ? LongTree.empty() : cohort.tree();
            changed = cohorts.with(kind, new Cohort(kind, jobs.with(job.id(), job)));
        }
        return new Backlog(
                entries.with(job.id(), new Entry(job, kind)),
                changed,
                arrays.plus(job.array(), 1),
                earliestStarts.plus(job.notBefore(), 1));
    }

    Backlog without(long id) {
        Entry entry = entries.get(id);
        if (entry == null) {
            return this;
        }
        HashTree<Cohort.Kind, Cohort> changed = cohorts;
        Cohort.Kind kind = entry.kind;
        if (kind != null) {
            LongTree<Job> rest =
                    Objects.requireNonNull(cohorts.get(kind)).tree().without(id);
            changed = rest.isEmpty() ? cohorts.without(kind) : cohorts.with(kind, new Cohort(kind, rest));
        }
        return new Backlog(
                entries.without(id),
                changed,
                arrays.plus(entry.job.array(), -1),
                earliestStarts.plus(entry.job.notBefore(), -1));
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    public @Nullable Job job(long id) {
        Entry entry = entries.get(id);
        return entry == null ? null : entry.job;
    }

    /** By rank. */
    public List<Job> jobs() {
        return entries.values().stream().map(Entry::job).toList();
    }

    /** The jobs that are not on hold, in no useful order. */
    public List<Cohort> cohorts() {
        return cohorts.values();
    }

    /** The cohort of a job that waits and is not on hold. */
    public @Nullable Cohort cohortOf(long id) {
        Entry entry = entries.get(id);
        return entry == null || entry.kind == null ? null : cohorts.get(entry.kind);
    }

    public int inArray(long array) {
        return arrays.of(array);
    }

    /** The next time until which some job is postponed, or {@code Long.MAX_VALUE}. */
    public long nextEarliestStart(long now) {
        return earliestStarts.after(now);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Backlog that && jobs().equals(that.jobs());
    }

    @Override
    public int hashCode() {
        return jobs().hashCode();
    }

    @Override
    public String toString() {
        return jobs().toString();
    }
}
