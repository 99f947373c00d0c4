package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Sharing;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link PlanningSpace}s of one plan: the cluster, and the inside of each container or placeholder that a job
 * needs.
 */
public final class PlanningSpaces {
    private final Snapshot snapshot;
    private final long now;
    private final PlanningSpace cluster;
    private final List<PlanningSpace> onlyCluster;
    private final Map<Long, PlanningSpace> insides = new HashMap<>();
    private final Map<Long, Booking> promised = new LinkedHashMap<>();

    public PlanningSpaces(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.now = now;
        cluster = PlanningSpace.ofCluster(snapshot, now);
        onlyCluster = List.of(cluster);
    }

    public PlanningSpace cluster() {
        return cluster;
    }

    /** Notes a container or placeholder that has been planned, so that jobs can be planned within it. */
    public void promise(Booking booking) {
        promised.put(booking.job().id(), booking);
    }

    /** Where a job may run, the best place first. */
    public List<PlanningSpace> of(Job job) {
        Sharing sharing = job.sharing();
        if (sharing.needsContainer()) {
            PlanningSpace container = inside(sharing.inner());
            return container == null ? List.of() : List.of(container);
        }
        if (sharing.allowed().isEmpty()) {
            return onlyCluster;
        }
        Stream<Job> placeholders = Stream.concat(
                snapshot.holdings().placeholders().stream().map(Running::job),
                promised.values().stream().map(Booking::job));
        List<PlanningSpace> spaces = new ArrayList<>();
        placeholders
                .filter(other -> other.sharing().placeholder().equals(sharing.allowed()))
                .forEach(other -> Optional.ofNullable(inside(other.id())).ifPresent(spaces::add));
        spaces.add(cluster);
        return spaces;
    }

    /** The cluster for {@link Allocation#NO_PARENT}, and otherwise as {@link #inside}. */
    public @Nullable PlanningSpace under(long parent) {
        return parent == Allocation.NO_PARENT ? cluster : inside(parent);
    }

    /** Null unless the job runs or has been planned, and offers its resources. */
    public @Nullable PlanningSpace inside(long parent) {
        PlanningSpace space = insides.get(parent);
        if (space != null) {
            return space;
        }
        Running running = snapshot.holdings().job(parent);
        Booking booking = promised.get(parent);
        if (running != null && !running.finishing() && running.job().sharing().offers()) {
            space = PlanningSpace.inside(snapshot, now, parent, running.allocation(), now, running.end());
        } else if (booking != null) {
            long from = Math.max(now + 1, booking.start());
            space = PlanningSpace.inside(snapshot, now, parent, booking.allocation(), from, booking.end());
        }
        if (space != null) {
            insides.put(parent, space);
        }
        return space;
    }
}
