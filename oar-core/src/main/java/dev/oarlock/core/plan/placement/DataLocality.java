package dev.oarlock.core.plan.placement;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.data.Caches;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Sharing;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Placement by data, for one plan. Of the places that fit, a job gets one that holds the most of its inputs, and the
 * policy's placement chooses among those. If a busy node holds more, the job may let the place pass (delay
 * scheduling): for as long as the copy would take, or several times that if another job can use the place without one.
 */
final class DataLocality implements PlacementPreference {
    /** Being overtaken leaves nothing idle and spares the cluster a copy, so it is worth a longer wait. */
    private static final int COPIES_WAITED_WHEN_OVERTAKEN = 10;

    private static final int MOST_HOLDERS_TRIED = 32;
    private static final int MOST_COHORTS_TRIED = 256;
    private static final int MOST_TRIED_OF_A_COHORT = 64;

    private final PlanContext context;
    private final PlacementPreference next;
    private final Map<Host, HostTurnover> turnovers = new HashMap<>();
    private Caches caches;
    private int startsCounted;

    DataLocality(PlanContext context, PlacementPreference next) {
        this.context = context;
        this.next = next;
        caches = context.snapshot().hints().caches();
    }

    @Override
    public @Nullable Offer offer(Candidate candidate, Job job, Preference placement, List<Candidate> rivals) {
        if (job.inputs().isEmpty() || !caches.considered()) {
            return next.offer(candidate, job, placement, rivals);
        }
        expectInputsOfStarts();
        Map<Integer, Long> held = caches.holders(job.inputs());
        Offer offer = nearest(held, placement, scores -> next.offer(candidate, job, scores, rivals));
        Cycle.Wait wait = offer == null ? null : worthwhileWait(offer.booking(), held, candidate, rivals);
        return offer == null || wait == null ? offer : new Offer(offer.booking(), wait);
    }

    /** The nodes on which this plan has started jobs will soon hold those jobs' inputs. */
    private void expectInputsOfStarts() {
        while (startsCounted < context.starts().size()) {
            Start start = context.starts().get(startsCounted++);
            for (String path : start.job().inputs()) {
                for (Node node : context.snapshot().cluster().nodesOf(start.allocation())) {
                    caches = caches.expecting(node.id(), path);
                }
            }
        }
    }

    private static @Nullable Offer nearest(
            Map<Integer, Long> held, Preference placement, Function<Preference, @Nullable Offer> offers) {
        if (held.isEmpty()) {
            return offers.apply(placement);
        }
        Offer nearest = offers.apply(new Nearest(held, 0, null));
        if (nearest == null) {
            return null;
        }
        List<Host> hosts = nodesOf(nearest.booking());
        long most = hosts.stream().mapToLong(host -> bytesOn(host, held)).max().orElse(0);
        if (most == 0) {
            return offers.apply(placement);
        }
        return hosts.size() > 1 ? nearest : offers.apply(new Nearest(held, most, placement));
    }

    /** Null if the job had better take this booking. */
    private Cycle.@Nullable Wait worthwhileWait(
            Booking booking, Map<Integer, Long> held, Candidate candidate, List<Candidate> rivals) {
        Job job = booking.job();
        List<Host> hosts = nodesOf(booking);
        if (hosts.size() > 1 || !isPatient(job)) {
            return null;
        }
        int offered = hosts.get(0).node().id();
        long here = held.getOrDefault(offered, 0L);
        Shape shape = candidate.shapes().get(booking.alternative());
        BitSet suitable = shape.parts().get(0).demand().hosts();
        Amounts needed = booking.fit().amounts();
        List<Host> holders = held.entrySet().stream()
                .filter(holder -> holder.getValue() > here)
                .flatMap(holder -> context.snapshot().cluster().hostOf(holder.getKey()).stream())
                .filter(host -> suitable.get(host.index()) && host.availability() == Node.Availability.UP)
                .limit(MOST_HOLDERS_TRIED)
                .sorted(Comparator.comparingLong(host -> turnover(host).roomAt(needed)))
                .toList();
        if (holders.isEmpty()) {
            return null;
        }
        int copies = isWantedByAnother(offered, rivals) ? COPIES_WAITED_WHEN_OVERTAKEN : 1;
        long since = caches.waitingSince().getOrDefault(job.id(), context.now());
        for (Host holder : holders) {
            double copy = caches.secondsToCopy(offered, bytesOn(holder, held) - here);
            long until = since + Math.min(caches.longestWait(), Math.round(copies * copy));
            if (context.now() < until && turnover(holder).roomAt(needed) <= until) {
                turnover(holder).take(needed, context.snapshot().hints().likelySeconds(job));
                return new Cycle.Wait(job.id(), holder.node().name(), until);
            }
        }
        return null;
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
    private boolean isWantedByAnother(int node, List<Candidate> rivals) {
        for (Candidate other : rivals.subList(0, Math.min(MOST_COHORTS_TRIED, rivals.size()))) {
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

    private HostTurnover turnover(Host host) {
        return turnovers.computeIfAbsent(host, unseen -> new HostTurnover(context, host));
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
