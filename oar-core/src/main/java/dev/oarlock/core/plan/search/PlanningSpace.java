package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.timeline.FirmTimeline;
import dev.oarlock.core.timeline.LeftoverTimeline;
import dev.oarlock.core.timeline.Occupancy;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.timeline.SharedTimeline;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where jobs are planned: the cluster, or the inside of a container or placeholder for as long as that runs. */
public final class PlanningSpace {
    private final Snapshot snapshot;
    private final long parent;
    private final long from;
    private final long until;
    private final FirmTimeline timeline;
    private final FitFinder firm;
    private final Map<String, FitFinder> shared = new HashMap<>();
    private @Nullable FitFinder leftover;
    private @Nullable Preemptor preemptor;

    private PlanningSpace(
            Snapshot snapshot, long parent, long from, long until, FirmTimeline timeline, BitSet universe) {
        this.snapshot = snapshot;
        this.parent = parent;
        this.from = from;
        this.until = until;
        this.timeline = timeline;
        firm = new FitFinder(timeline, universe);
    }

    static PlanningSpace ofCluster(Snapshot snapshot, long now) {
        Cluster cluster = snapshot.cluster();
        FirmTimeline timeline =
                new FirmTimeline(snapshot.holdings().occupancy(), cluster.inService(), closures(snapshot, now), now);
        return new PlanningSpace(snapshot, Allocation.NO_PARENT, now, Profile.FOREVER, timeline, cluster.existing());
    }

    static PlanningSpace inside(
            Snapshot snapshot, long now, long parent, Allocation allocation, long from, long until) {
        Cluster cluster = snapshot.cluster();
        BitSet hosts = Fit.of(cluster, allocation).hosts();
        BitSet usable = BitSet.valueOf(hosts.toLongArray());
        usable.and(cluster.inService());
        Occupancy occupancy = occupancyInside(snapshot, parent, allocation);
        return new PlanningSpace(
                snapshot,
                parent,
                from,
                until,
                new FirmTimeline(occupancy, usable, closures(snapshot, now), now),
                hosts);
    }

    public static Occupancy occupancyInside(Snapshot snapshot, long parent, Allocation allocation) {
        Cluster cluster = snapshot.cluster();
        BitSet hosts = Fit.of(cluster, allocation).hosts();
        Occupancy occupancy = Occupancy.inside(cluster, cluster.vectors(allocation), hosts);
        for (Running child : snapshot.holdings().inside(parent)) {
            for (Fit.Piece piece : Fit.of(cluster, child.allocation()).pieces()) {
                if (hosts.get(piece.host().index())) {
                    occupancy = occupancy.with(piece.host(), child.hold(piece.amounts()));
                }
            }
        }
        return occupancy;
    }

    private static List<FirmTimeline.Downtime> closures(Snapshot snapshot, long now) {
        if (snapshot.site().maintenance().isEmpty()) {
            return List.of();
        }
        return snapshot.site().maintenance().stream()
                .filter(window -> window.end() > now)
                .map(window ->
                        new FirmTimeline.Downtime(node -> window.covers(node.id()), window.start(), window.end()))
                .toList();
    }

    public long parent() {
        return parent;
    }

    public long from() {
        return from;
    }

    public long until() {
        return until;
    }

    public FirmTimeline timeline() {
        return timeline;
    }

    /** A container's cores were held back or not when it got them. */
    public Shape within(Shape shape) {
        return parent == Allocation.NO_PARENT ? shape : shape.withoutHoldBack();
    }

    public FitFinder finder(Job job) {
        if (job.bestEffort()) {
            leftover = leftover == null ? new FitFinder(new LeftoverTimeline(timeline), firm.universe()) : leftover;
            return leftover;
        }
        String group = job.sharing().timesharing();
        return group.isEmpty()
                ? firm
                : shared.computeIfAbsent(
                        group, unseen -> new FitFinder(new SharedTimeline(timeline, group), firm.universe()));
    }

    /**
     * A fit that starts now. A best-effort job needs only the present, since it gives way later. Any other takes idle
     * resources if it can, and otherwise those whose borrowers lose least, unless any fit will do.
     */
    public @Nullable Fit now(Job job, Shape shape, long walltime, Preference preference) {
        long now = timeline.now();
        if (from > now || now + walltime > until) {
            return null;
        }
        FitFinder finder = finder(job);
        if (job.bestEffort() || preference.sample() == 0 || !lends()) {
            return finder.now(within(shape), job.bestEffort() ? 1 : walltime, preference);
        }
        Fit fit = timeline.mostIdleCores() < shape.fewestCores()
                        && job.sharing().timesharing().isEmpty()
                ? null
                : finder.idle(timeline.occupancy()).now(within(shape), walltime, preference);
        if (fit != null) {
            return fit;
        }
        fit = finder.now(within(shape), walltime, Preference.ANY);
        return fit == null ? null : preemptor().cheapest(finder, within(shape), walltime, fit);
    }

    public boolean lends() {
        return timeline.occupancy().borrowedCores() > 0;
    }

    public Preemptor preemptor() {
        preemptor = preemptor == null ? new Preemptor(snapshot, timeline) : preemptor;
        return preemptor;
    }
}
