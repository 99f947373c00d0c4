package dev.oarlock.core.plan;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.data.Caches;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Sharing;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Placement by data, for one plan. Of the places that fit, a job gets one that holds the most of its inputs, and the
 * policy's placement chooses among those. If a busy node holds more, the job may let the place pass (delay
 * scheduling): for as long as the copy would take, or several times that if another job can use the place without one.
 */
final class Locality {
    /** Being overtaken leaves nothing idle and spares the cluster a copy, so it is worth a longer wait. */
    private static final int COPIES_WAITED_WHEN_OVERTAKEN = 10;

    private static final int MOST_HOLDERS_TRIED = 32;
    private static final int MOST_COHORTS_TRIED = 256;
    private static final int MOST_TRIED_OF_A_COHORT = 64;

    private final PlanContext context;
    private final Map<Long, Cycle.Wait> waits = new LinkedHashMap<>();
    private final Map<Host, Turnover> turnovers = new HashMap<>();
    private Caches caches;

    Locality(PlanContext context) {
        this.context = context;
        caches = context.snapshot().hints().caches();
    }

    List<Cycle.Wait> waits() {
        return List.copyOf(waits.values());
    }

    Cycle.@Nullable Wait waitOf(Job job) {
        return waits.get(job.id());
    }

    void started(Booking booking) {
        for (Fit.Piece piece : booking.fit().pieces()) {
            for (String path : booking.job().inputs()) {
                caches = piece.host().isNode()
                        ? caches.expecting(piece.host().node().id(), path)
                        : caches;
            }
        }
    }

    /** As {@link PlanContext#offer}. */
    @Nullable
    Booking offer(Candidate candidate, Job job, Preference placement) {
        Map<Integer, Long> held = caches.considered() ? caches.holders(job.inputs()) : Map.of();
        if (held.isEmpty()) {
            return context.offer(candidate, job, placement);
        }
        Booking nearest = context.offer(candidate, job, new Nearest(held, 0, null));
        if (nearest == null) {
            return null;
        }
        List<Host> hosts = nodesOf(nearest);
        long most = hosts.stream().mapToLong(host -> bytesOn(host, held)).max().orElse(0);
        if (most == 0) {
            return context.offer(candidate, job, placement);
        }
        return hosts.size() > 1 ? nearest : context.offer(candidate, job, new Nearest(held, most, placement));
    }

    /** Whether the job had better wait than take this booking. If so, the wait is noted. */
    boolean letsPass(Booking booking, Candidate candidate, QueueBatch batch) {
        Job job = booking.job();
        List<Host> hosts = nodesOf(booking);
        if (!caches.considered() || hosts.size() > 1 || !isPatient(job)) {
            return false;
        }
        int offered = hosts.get(0).node().id();
        Map<Integer, Long> held = caches.holders(job.inputs());
        long here = held.getOrDefault(offered, 0L);
        BitSet suitable = candidate
                .shapes()
                .get(booking.alternative())
                .parts()
                .get(0)
                .demand()
                .hosts();
        Amounts needed = booking.fit().amounts();
        List<Host> holders = held.entrySet().stream()
                .filter(holder -> holder.getValue() > here)
                .flatMap(holder -> context.snapshot().cluster().hostOf(holder.getKey()).stream())
                .filter(host -> suitable.get(host.index()) && host.availability() == Node.Availability.UP)
                .limit(MOST_HOLDERS_TRIED)
                .sorted(Comparator.comparingLong(host -> turnover(host).roomAt(needed)))
                .toList();
        if (holders.isEmpty()) {
            return false;
        }
        int copies = isWantedByAnother(offered, batch) ? COPIES_WAITED_WHEN_OVERTAKEN : 1;
        long since = caches.waitingSince().getOrDefault(job.id(), context.now());
        for (Host holder : holders) {
            double copy = caches.secondsToCopy(offered, bytesOn(holder, held) - here);
            long until = since + Math.min(caches.longestWait(), Math.round(copies * copy));
            if (context.now() < until && turnover(holder).roomAt(needed) <= until) {
                turnover(holder).take(needed, context.snapshot().hints().likelySeconds(job));
                waits.put(job.id(), new Cycle.Wait(job.id(), holder.node().name(), until));
                return true;
            }
        }
        return false;
    }

    /** The others have been promised haste, or use what is there while it lasts. */
    private static boolean isPatient(Job job) {
        return !job.bestEffort()
                && !job.claimant()
                && job.promotion() == 0
                && job.deadline() == Job.NO_DEADLINE
                && job.sharing().equals(Sharing.NONE);
    }

    /** Whether a job that may still start in this batch has all its inputs on the node. */
    private boolean isWantedByAnother(int node, QueueBatch batch) {
        for (Candidate other : batch.candidates()
                .subList(0, Math.min(MOST_COHORTS_TRIED, batch.candidates().size()))) {
            Job job = other.stuck ? null : other.next;
            for (int tried = 0; job != null && tried < MOST_TRIED_OF_A_COHORT; tried++) {
                if (!job.inputs().isEmpty() && caches.holdsAll(node, job.inputs()) && context.mayStart(other)) {
                    return true;
                }
                job = other.cohort().after(job);
            }
        }
        return false;
    }

    private Turnover turnover(Host host) {
        return turnovers.computeIfAbsent(host, unseen -> new Turnover(context, host));
    }

    private static List<Host> nodesOf(Booking booking) {
        return booking.fit().pieces().stream()
                .map(Fit.Piece::host)
                .filter(Host::isNode)
                .toList();
    }

    private static long bytesOn(Host host, Map<Integer, Long> held) {
        return host.isNode() ? held.getOrDefault(host.node().id(), 0L) : 0;
    }

    /** The hosts that hold the most or, given a placement, its choice among those that hold enough. */
    private record Nearest(
            Map<Integer, Long> held, long enough, @Nullable Preference placement) implements Preference {
        @Override
        public double score(Host host, long[] free, Supplier<long[]> taken) {
            long bytes = bytesOn(host, held);
            if (placement == null) {
                return (double) -bytes;
            }
            return bytes < enough ? Double.POSITIVE_INFINITY : placement.score(host, free, taken);
        }

        @Override
        public int sample() {
            return Integer.MAX_VALUE;
        }

        @Override
        public int firstHost() {
            return placement == null ? 0 : placement.firstHost();
        }
    }
}
