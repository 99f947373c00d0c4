package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.timeline.FirmTimeline;
import dev.oarlock.core.timeline.Hold;
import dev.oarlock.core.timeline.Timeline;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses which best-effort jobs to stop so that another job can start, such that little work is lost. */
public final class Preemptor {
    private final FirmTimeline timeline;
    private final Map<Long, Borrower> borrowers = new HashMap<>();
    private final List<Borrower> byLoss = new ArrayList<>();
    private final List<Borrower> byAge;
    /** The hosts that have cores to give without a further victim, and perhaps some more. */
    private final BitSet spare = new BitSet();

    private static final class Borrower {
        final Running running;
        final double loss;
        final BitSet hosts = new BitSet();
        boolean leaving;

        Borrower(Running running, Cluster cluster, long now) {
            this.running = running;
            loss = cluster.partOfWhole(cluster.amountsOf(running.allocation())) * Math.max(1, now - running.start());
            leaving = running.finishing();
        }
    }

    Preemptor(Snapshot snapshot, FirmTimeline timeline) {
        this.timeline = timeline;
        BitSet hosts = timeline.hosts();
        for (int host = hosts.nextSetBit(0); host >= 0; host = hosts.nextSetBit(host + 1)) {
            for (Hold hold : timeline.occupancy().holds(host)) {
                Running running = hold.bestEffort() ? snapshot.holdings().job(hold.job()) : null;
                if (running != null) {
                    borrowers
                            .computeIfAbsent(
                                    hold.job(), id -> new Borrower(running, timeline.cluster(), timeline.now()))
                            .hosts
                            .set(host);
                }
            }
            Host own = timeline.cluster().host(host);
            spare.set(host, !own.isNode() || own.coresIn(left(timeline, own, Set.of())) > 0);
        }
        byLoss.addAll(borrowers.values());
        byLoss.sort(Comparator.<Borrower>comparingDouble(borrower -> borrower.loss)
                .thenComparingLong(borrower -> -borrower.running.id()));
        byAge = new ArrayList<>(byLoss);
        byAge.sort(Comparator.comparingLong(borrower -> -borrower.running.start()));
    }

    /**
     * The fit that costs least, of two: that which is found when jobs are given up in the order of their loss, and in
     * the order of their age. The first spares a large job, and the second spares many small ones.
     */
    Fit cheapest(FitFinder finder, Shape shape, long walltime, Fit any) {
        Fit best = any;
        double least = Double.MAX_VALUE;
        for (List<Borrower> order : List.of(byLoss, byAge)) {
            order.removeIf(borrower -> borrower.leaving);
            Fit fit = withFewest(order, freed -> fit(finder, shape, walltime, freed));
            double loss = fit == null ? least : lossOf(finder.timeline(), fit);
            if (fit != null && loss < least) {
                best = fit;
                least = loss;
            }
        }
        return best;
    }

    private static @Nullable Fit withFewest(List<Borrower> order, Function<List<Borrower>, @Nullable Fit> fitting) {
        int tooFew = -1;
        int enough = 0;
        Fit fit = fitting.apply(List.of());
        while (fit == null && enough < order.size()) {
            tooFew = enough;
            enough = Math.min(order.size(), 2 * enough + 1);
            fit = fitting.apply(order.subList(0, enough));
        }
        while (fit != null && enough - tooFew > 1) {
            int middle = (tooFew + enough) / 2;
            Fit tighter = fitting.apply(order.subList(0, middle));
            fit = tighter == null ? fit : tighter;
            enough = tighter == null ? enough : middle;
            tooFew = tighter == null ? middle : tooFew;
        }
        return fit;
    }

    private @Nullable Fit fit(FitFinder finder, Shape shape, long walltime, List<Borrower> freed) {
        Timeline view = finder.timeline();
        BitSet hosts = BitSet.valueOf(spare.toLongArray());
        freed.forEach(borrower -> hosts.or(borrower.hosts));
        hosts.and(view.open(false));
        Set<Borrower> gone = new HashSet<>(freed);
        Room room = Room.of(hosts, finder.universe(), (host, into) -> {
            view.least(host.index(), view.now(), view.now() + walltime, into);
            long[] left = left(view, host, gone);
            for (int slot = 0; slot < left.length; slot++) {
                into[slot] = Math.min(into[slot], left[slot]);
            }
        });
        return shape.fit(view.cluster(), room, Preference.FIRST);
    }

    /** What a host would have now, once these borrowers and those that are leaving had gone. */
    private long[] left(Timeline view, Host host, Set<Borrower> gone) {
        long[] left = new long[host.slots()];
        view.least(host.index(), view.now(), view.now() + 1, left);
        for (Hold hold : timeline.occupancy().holds(host.index())) {
            Borrower borrower = hold.bestEffort() ? borrowers.get(hold.job()) : null;
            if (borrower != null && !borrower.leaving && !gone.contains(borrower)) {
                Arrays.setAll(left, slot -> left[slot] - hold.amounts()[slot]);
            }
        }
        return left;
    }

    private double lossOf(Timeline view, Fit fit) {
        return inTheWay(view, fit).stream()
                .mapToDouble(borrower -> borrower.loss)
                .sum();
    }

    /** Starts from every borrower on the fit's hosts, and spares each that it can, the dearest first. */
    private List<Borrower> inTheWay(Timeline view, Fit fit) {
        Set<Borrower> victims = new LinkedHashSet<>();
        for (Fit.Piece piece : fit.pieces()) {
            for (Hold hold : timeline.occupancy().holds(piece.host().index())) {
                Borrower borrower = hold.bestEffort() ? borrowers.get(hold.job()) : null;
                if (borrower != null && !borrower.leaving) {
                    victims.add(borrower);
                }
            }
        }
        Map<Integer, long[]> surplus = new HashMap<>();
        for (Fit.Piece piece : fit.pieces()) {
            long[] left = left(view, piece.host(), victims);
            Arrays.setAll(
                    left, slot -> piece.amounts()[slot] == 0 ? Long.MAX_VALUE : left[slot] - piece.amounts()[slot]);
            surplus.put(piece.host().index(), left);
        }
        List<Borrower> dearestFirst = new ArrayList<>(victims);
        dearestFirst.sort(Comparator.<Borrower>comparingDouble(borrower -> -borrower.loss)
                .thenComparingLong(borrower -> borrower.running.id()));
        List<Borrower> needed = new ArrayList<>();
        for (Borrower borrower : dearestFirst) {
            if (!spareOutOf(surplus, borrower)) {
                needed.add(borrower);
            }
        }
        return needed;
    }

    private boolean spareOutOf(Map<Integer, long[]> surplus, Borrower borrower) {
        Map<Integer, long[]> after = new HashMap<>();
        for (Fit.Piece piece :
                Fit.of(timeline.cluster(), borrower.running.allocation()).pieces()) {
            long[] before = surplus.get(piece.host().index());
            if (before != null) {
                long[] left = new long[before.length];
                Arrays.setAll(left, slot -> before[slot] - piece.amounts()[slot]);
                if (Arrays.stream(left).anyMatch(amount -> amount < 0)) {
                    return false;
                }
                after.put(piece.host().index(), left);
            }
        }
        surplus.putAll(after);
        return true;
    }

    /** The jobs to stop for a fit that has not been taken yet. From now on they count as leaving. */
    public List<Long> evict(Timeline view, Fit fit) {
        return inTheWay(view, fit).stream().map(this::evict).toList();
    }

    /** The jobs to stop on some hosts. */
    public List<Long> evictFrom(BitSet hosts) {
        return byLoss.stream()
                .filter(borrower -> !borrower.leaving && borrower.hosts.intersects(hosts))
                .map(this::evict)
                .toList();
    }

    private long evict(Borrower borrower) {
        borrower.leaving = true;
        spare.or(borrower.hosts);
        return borrower.running.id();
    }
}
