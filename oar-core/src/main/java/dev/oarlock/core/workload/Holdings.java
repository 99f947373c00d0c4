package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import dev.oarlock.core.timeline.Occupancy;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The running jobs, and the sums over them that cycles need. Immutable once handed out. */
public final class Holdings {
    private final Cluster cluster;
    private LongTree<Running> jobs = LongTree.empty();
    private LongTree<LongTree<Running>> byParent = LongTree.empty();
    private LongTree<Running> placeholders = LongTree.empty();
    private HashTree<Tally.Owner, Tally> tallies = HashTree.empty();
    private LongMultiset arrays = LongMultiset.EMPTY;
    private LongTree<LongTree<Running>> byCappedArray = LongTree.empty();
    private Occupancy occupancy;

    Holdings(Cluster cluster) {
        this.cluster = cluster;
        occupancy = Occupancy.empty(cluster);
    }

    private Holdings(Holdings before, Cluster cluster, Occupancy occupancy) {
        this.cluster = cluster;
        this.occupancy = occupancy;
        jobs = before.jobs;
        byParent = before.byParent;
        placeholders = before.placeholders;
        tallies = before.tallies;
        arrays = before.arrays;
        byCappedArray = before.byCappedArray;
    }

    Holdings on(Cluster changed) {
        if (changed.hasLayoutOf(cluster)) {
            return new Holdings(this, changed, occupancy.on(changed));
        }
        Holdings rebuilt = new Holdings(changed);
        for (Running running : jobs.values()) {
            rebuilt = rebuilt.with(running);
        }
        return rebuilt;
    }

    /** The job must not be here yet. */
    Holdings with(Running running) {
        Holdings after = new Holdings(this, cluster, occupancy);
        long parent = running.allocation().parent();
        after.jobs = jobs.with(running.id(), running);
        if (parent != Allocation.NO_PARENT) {
            after.byParent = byParent.with(parent, within(parent).with(running.id(), running));
        }
        if (!running.job().sharing().placeholder().isEmpty()) {
            after.placeholders = placeholders.with(running.id(), running);
        }
        after.count(running, true);
        return after;
    }

    Holdings without(long id) {
        Running running = jobs.get(id);
        if (running == null) {
            return this;
        }
        Holdings after = new Holdings(this, cluster, occupancy);
        long parent = running.allocation().parent();
        after.jobs = jobs.without(id);
        if (parent != Allocation.NO_PARENT) {
            LongTree<Running> rest = within(parent).without(id);
            after.byParent = rest.isEmpty() ? byParent.without(parent) : byParent.with(parent, rest);
        }
        after.placeholders = placeholders.without(id);
        after.count(running, false);
        return after;
    }

    private void count(Running running, boolean added) {
        Job job = running.job();
        arrays = arrays.plus(job.array(), added ? 1 : -1);
        if (job.arrayCap() > 0) {
            LongTree<Running> members = byCappedArray.getOrDefault(job.array(), LongTree.empty());
            members = added ? members.with(job.id(), running) : members.without(job.id());
            byCappedArray =
                    members.isEmpty() ? byCappedArray.without(job.array()) : byCappedArray.with(job.array(), members);
        }
        if (!job.sharing().needsContainer()) {
            Tally.Owner owner = Tally.Owner.of(job);
            Tally own = Tally.of(cluster.amountsOf(running.allocation()), running.start(), running.end());
            Tally before = tallies.getOrDefault(owner, Tally.NONE);
            Tally tally = added ? before.plus(own) : before.minus(own);
            tallies = tally.jobs() == 0 ? tallies.without(owner) : tallies.with(owner, tally);
        }
        // A job within another takes nothing more of the cluster, unless it outlives that one.
        long parent = running.allocation().parent();
        if (parent == Allocation.NO_PARENT || jobs.get(parent) == null) {
            occupy(running, added);
        }
        if (!byParent.isEmpty()) {
            within(job.id()).values().forEach(child -> occupy(child, !added));
        }
    }

    private void occupy(Running running, boolean added) {
        for (Map.Entry<Host, long[]> part :
                cluster.vectors(running.allocation()).entrySet()) {
            occupancy = added
                    ? occupancy.with(part.getKey(), running.hold(part.getValue()))
                    : occupancy.without(part.getKey(), running.id());
        }
    }

    private LongTree<Running> within(long parent) {
        return byParent.getOrDefault(parent, LongTree.empty());
    }

    public @Nullable Running job(long id) {
        return jobs.get(id);
    }

    /** By id. */
    public List<Running> jobs() {
        return jobs.values();
    }

    public List<Running> inside(long parent) {
        return within(parent).values();
    }

    public List<Running> placeholders() {
        return placeholders.values();
    }

    /** Inner jobs are left out, since their container counts. */
    public Map<Tally.Owner, Tally> tallies() {
        return tallies.toMap();
    }

    public int inArray(long array) {
        return arrays.of(array);
    }

    /** Costs O(running jobs), unless the array has a cap or runs nothing. */
    public List<Running> ofArray(long array) {
        List<Running> capped =
                byCappedArray.getOrDefault(array, LongTree.empty()).values();
        return capped.size() == inArray(array)
                ? capped
                : jobs().stream()
                        .filter(running -> running.job().array() == array)
                        .toList();
    }

    public Occupancy occupancy() {
        return occupancy;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Holdings that
                && jobs.equals(that.jobs)
                && tallies.equals(that.tallies)
                && occupancy.freeCores() == that.occupancy.freeCores()
                && occupancy.freeGpuThousandths() == that.occupancy.freeGpuThousandths();
    }

    @Override
    public int hashCode() {
        return jobs.hashCode();
    }

    @Override
    public String toString() {
        return jobs.toString();
    }
}
