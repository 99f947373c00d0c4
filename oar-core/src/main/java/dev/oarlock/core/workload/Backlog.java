package dev.oarlock.core.workload;

import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The jobs that wait or are on hold. Immutable. */
public final class Backlog {
    static final Backlog EMPTY = new Backlog(
            LongTree.empty(), HashTree.empty(), LongTree.empty(), LongMultiset.EMPTY, LongMultiset.EMPTY, 0, 0);

    private final LongTree<WaitingJob> entries;
    private final HashTree<Cohort.Likeness, Cohort> cohorts;
    private final LongTree<Cohort> byFirstJob;
    private final LongMultiset arrays;
    private final LongMultiset earliestStarts;
    private final int overlapping;
    private final int size;

    private record WaitingJob(Job job, Cohort.@Nullable Likeness kind) {}

    private Backlog(
            LongTree<WaitingJob> entries,
            HashTree<Cohort.Likeness, Cohort> cohorts,
            LongTree<Cohort> byFirstJob,
            LongMultiset arrays,
            LongMultiset earliestStarts,
            int overlapping,
            int size) {
        this.entries = entries;
        this.cohorts = cohorts;
        this.byFirstJob = byFirstJob;
        this.arrays = arrays;
        this.earliestStarts = earliestStarts;
        this.overlapping = overlapping;
        this.size = size;
    }

    /** The job must not be here yet. */
    Backlog with(Job job) {
        Cohort.Likeness kind = null;
        HashTree<Cohort.Likeness, Cohort> changed = cohorts;
        LongTree<Cohort> ranked = byFirstJob;
        if (!job.held()) {
            kind = new Cohort.Likeness(job);
            Cohort cohort = cohorts.get(kind);
            kind = cohort == null ? kind : cohort.kind();
            LongTree<Job> jobs = cohort == null ? LongTree.empty() : cohort.tree();
            Cohort grown = new Cohort(kind, jobs.with(job.id(), job), cohort == null ? 1 : cohort.size() + 1);
            changed = cohorts.with(kind, grown);
            ranked = cohort != null && job.id() < cohort.first().id()
                    ? ranked.without(cohort.first().id())
                    : ranked;
            ranked = ranked.with(grown.first().id(), grown);
        }
        return new Backlog(
                entries.with(job.id(), new WaitingJob(job, kind)),
                changed,
                ranked,
                arrays.plus(job.array(), 1),
                earliestStarts.plus(job.notBefore(), 1),
                overlapping + (job.sharing().overlaps() ? 1 : 0),
                size + 1);
    }

    Backlog without(long id) {
        WaitingJob entry = entries.get(id);
        if (entry == null) {
            return this;
        }
        HashTree<Cohort.Likeness, Cohort> changed = cohorts;
        LongTree<Cohort> ranked = byFirstJob;
        Cohort.Likeness kind = entry.kind;
        if (kind != null) {
            Cohort cohort = Objects.requireNonNull(cohorts.get(kind));
            LongTree<Job> rest = cohort.tree().without(id);
            Cohort shrunk = rest.isEmpty() ? null : new Cohort(kind, rest, cohort.size() - 1);
            changed = shrunk == null ? cohorts.without(kind) : cohorts.with(kind, shrunk);
            ranked = shrunk == null
                    ? ranked.without(id)
                    : ranked.without(id).with(shrunk.first().id(), shrunk);
        }
        return new Backlog(
                entries.without(id),
                changed,
                ranked,
                arrays.plus(entry.job.array(), -1),
                earliestStarts.plus(entry.job.notBefore(), -1),
                overlapping - (entry.job.sharing().overlaps() ? 1 : 0),
                size - 1);
    }

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    public @Nullable Job job(long id) {
        WaitingJob entry = entries.get(id);
        return entry == null ? null : entry.job;
    }

    /** By rank. */
    public List<Job> jobs() {
        return entries.values().stream().map(WaitingJob::job).toList();
    }

    /** The jobs that are not on hold, by the rank of the first of each cohort. */
    public List<Cohort> cohorts() {
        return byFirstJob.values();
    }

    /** The cohort of a job that waits and is not on hold. */
    public @Nullable Cohort cohortOf(long id) {
        WaitingJob entry = entries.get(id);
        return entry == null || entry.kind == null ? null : cohorts.get(entry.kind);
    }

    /** Whether some job could start even on a full cluster. */
    public boolean hasOverlapping() {
        return overlapping > 0;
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
