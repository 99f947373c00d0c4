package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.request.Count;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Fits the groups of one request into a room. One group is fitted exactly. Several are fitted one after another, the
 * choosiest first, each keeping off the hosts that later ones could use; one that fails is tried first next time.
 */
final class GroupFitter {
    private static final int MOST_ORDERS = 4;
    /** How far to look for a host that has all the units, when they could also be spread. */
    private static final int HOSTS_TRIED_FOR_ONE = 64;

    private static final Comparator<HostOffer> BEST_FIRST = (one, other) -> one.contested != other.contested
            ? Boolean.compare(one.contested, other.contested)
            : one.units != other.units ? Long.compare(other.units, one.units) : Double.compare(one.score, other.score);

    private final Cluster cluster;
    private final Room room;
    private final Preference preference;
    private final long[] free;
    private List<Fit.Piece> pieces = new ArrayList<>(2);
    private Map<Host, long[]> used = Map.of();
    private @Nullable BitSet contested;

    private static final class HostOffer {
        final Host host;
        final long[] free;
        final boolean contested;
        long units;
        double score;

        HostOffer(Host host, long[] free, long units, boolean contested) {
            this.host = host;
            this.free = free;
            this.units = units;
            this.contested = contested;
        }
    }

    private GroupFitter(Cluster cluster, Room room, Preference preference) {
        this.cluster = cluster;
        this.room = room;
        this.preference = preference;
        free = new long[cluster.mostSlots()];
    }

    static @Nullable Fit fit(List<BoundGroup> parts, Cluster cluster, Room room, Preference preference) {
        GroupFitter fitting = new GroupFitter(cluster, room, preference);
        if (parts.size() == 1) {
            return fitting.select(parts.get(0), parts.get(0).root(), 0) ? new Fit(fitting.pieces) : null;
        }
        Fit fit = fitting.several(parts);
        // Whether a request fits must not hang on a placement's taste.
        return fit != null || preference.sample() == 0 ? fit : fit(parts, cluster, room, Preference.ANY);
    }

    private @Nullable Fit several(List<BoundGroup> parts) {
        List<BoundGroup> order = new ArrayList<>(parts);
        order.sort(Comparator.comparing(BoundGroup::isElastic)
                .thenComparingInt(part -> part.demand().hosts().cardinality())
                .thenComparingLong(part -> -part.demand().unit().cores()));
        for (int attempt = 0; attempt < MOST_ORDERS; attempt++) {
            IdentityHashMap<BoundGroup, List<Fit.Piece>> taken = new IdentityHashMap<>();
            int failed = inOrder(order, taken);
            if (failed < 0) {
                return merged(parts, taken);
            }
            if (failed == 0) {
                break;
            }
            order.add(0, order.remove(failed));
        }
        return null;
    }

    /** Returns the place of the first part that does not fit, or -1. */
    private int inOrder(List<BoundGroup> order, Map<BoundGroup, List<Fit.Piece>> taken) {
        used = new HashMap<>();
        BitSet[] wantedLater = new BitSet[order.size()];
        BitSet wanted = new BitSet();
        for (int at = order.size() - 1; at >= 0; at--) {
            wantedLater[at] = BitSet.valueOf(wanted.toLongArray());
            wanted.or(order.get(at).demand().hosts());
        }
        for (int at = 0; at < order.size(); at++) {
            BoundGroup part = order.get(at);
            pieces = new ArrayList<>();
            BitSet spare = BitSet.valueOf(part.demand().hosts().toLongArray());
            spare.andNot(wantedLater[at]);
            contested = spare.isEmpty() ? null : wantedLater[at];
            if (!select(part, part.root(), 0)) {
                return at;
            }
            taken.put(part, pieces);
            pieces.forEach(piece -> used.merge(piece.host(), piece.amounts(), GroupFitter::sum));
        }
        return -1;
    }

    private Fit merged(List<BoundGroup> parts, Map<BoundGroup, List<Fit.Piece>> taken) {
        return new Fit(parts.stream()
                .flatMap(part -> taken.getOrDefault(part, List.of()).stream())
                .map(Fit.Piece::host)
                .distinct()
                .sorted(Comparator.comparing(host -> !host.isNode()))
                .map(host -> new Fit.Piece(host, Objects.requireNonNull(used.get(host))))
                .toList());
    }

    private static long[] sum(long[] one, long[] other) {
        long[] sum = new long[one.length];
        Arrays.setAll(sum, slot -> one[slot] + other[slot]);
        return sum;
    }

    /** Adds the pieces of a branch, or none if it does not fit. */
    private boolean select(BoundGroup part, BoundGroup.HostSubset branch, int depth) {
        Count count = part.count(depth);
        if (part.isLeaf(depth)) {
            return selectHosts(part.demand(), branch.hosts(), count);
        }
        List<Integer> ends = new ArrayList<>(List.of(pieces.size()));
        int all = 0;
        for (BoundGroup.HostSubset inner : branch.branches()) {
            if (count.kind() == Count.Kind.EXACTLY && ends.size() > count.amount()) {
                break;
            }
            all += count.kind() == Count.Kind.ALL && inner.hosts().intersects(room.universe()) ? 1 : 0;
            if (select(part, inner, depth + 1)) {
                ends.add(pieces.size());
            }
        }
        long wanted = HostSlice.resolve(count, ends.size() - 1, all);
        boolean enough = wanted < ends.size();
        pieces.subList(ends.get(enough ? (int) wanted : 0), pieces.size()).clear();
        return enough;
    }

    private boolean selectHosts(HostDemand demand, BitSet hosts, Count count) {
        long all = count.kind() == Count.Kind.ALL ? BoundGroup.common(hosts, room.universe()) : 0;
        List<HostOffer> offers = new ArrayList<>(2);
        long available = gather(demand, hosts, HostSlice.resolve(count, Long.MAX_VALUE, all), offers);
        long left = HostSlice.resolve(count, available, all);
        if (left > available) {
            return false;
        }
        if (offers.size() > 1) {
            rank(demand, offers, left, available);
        }
        for (int at = 0; left > 0; at++) {
            HostOffer offer = offers.get(at);
            long units = Math.min(left, offer.units);
            pieces.add(new Fit.Piece(offer.host, demand.take(offer.host, offer.free, units, preference.sample() == 0)));
            left -= units;
        }
        return true;
    }

    /** Looks at hosts until there is enough to choose from, and returns the units that they offer. */
    private long gather(HostDemand demand, BitSet hosts, long needed, List<HostOffer> offers) {
        BitSet open = room.hosts(demand);
        int sample = preference.sample();
        boolean oneMayDo = sample > 0 && needed <= demand.mostUnits();
        long available = 0;
        long uncontested = 0;
        int sufficient = 0;
        int first = preference.firstHost();
        for (int lap = first > 0 ? 0 : 1; lap < 2; lap++) {
            int end = lap == 1 && first > 0 ? first : Integer.MAX_VALUE;
            for (int at = next(hosts, open, lap == 0 ? first : 0);
                    at >= 0 && at < end;
                    at = next(hosts, open, at + 1)) {
                HostOffer offer = offer(demand, cluster.host(at));
                if (offer == null) {
                    continue;
                }
                offers.add(offer);
                available += offer.units;
                uncontested += offer.contested ? 0 : offer.units;
                sufficient += offer.units >= needed ? 1 : 0;
                boolean choice = oneMayDo
                        ? sufficient >= sample || offers.size() >= Math.max(sample, HOSTS_TRIED_FOR_ONE)
                        : offers.size() >= sample;
                if (choice && uncontested >= needed) {
                    return available;
                }
            }
        }
        return available;
    }

    private static int next(BitSet some, BitSet others, int from) {
        int at = others.nextSetBit(from);
        while (at >= 0 && !some.get(at)) {
            at = some.nextSetBit(at);
            at = at < 0 ? at : others.nextSetBit(at);
        }
        return at;
    }

    private @Nullable HostOffer offer(HostDemand demand, Host host) {
        room.read(host, free);
        long[] taken = used.isEmpty() ? null : used.get(host);
        for (int slot = 0; taken != null && slot < taken.length; slot++) {
            free[slot] -= taken[slot];
        }
        long units = demand.units(host, free);
        if (units == 0) {
            room.gaveNothing(demand, host);
            return null;
        }
        return new HostOffer(
                host, Arrays.copyOf(free, host.slots()), units, contested != null && contested.get(host.index()));
    }

    /** As few hosts as will do, and among those the ones that are preferred. */
    private void rank(HostDemand demand, List<HostOffer> offers, long needed, long available) {
        boolean scored = preference.sample() > 1 && available > needed;
        HostOffer best = offers.get(0);
        for (HostOffer offer : offers) {
            offer.units = Math.min(offer.units, needed);
            if (scored) {
                offer.score = preference.score(
                        offer.host, offer.free, () -> demand.take(offer.host, offer.free, offer.units, true));
            }
            best = BEST_FIRST.compare(offer, best) < 0 ? offer : best;
        }
        if (best.units == needed) {
            offers.set(0, best);
        } else {
            offers.sort(BEST_FIRST);
        }
    }
}
