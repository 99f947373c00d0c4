package dev.oarlock.cli.split;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;

/**
 * Bin packing of keys into shards, by weight alone: the heaviest first, each into the shard that it leaves least full
 * for its share. A unit is one key, or a bucket of light keys that stay together.
 */
final class ShardPacking {
    /** A shard may be this much over its share before a key is cut for it. */
    private static final double TOLERATED = 1.01;

    private final long[] weights;
    private final ShardProportions shares;
    private final long total;
    private final long[] loads;
    private final int[] shardOf;
    private final Map<Integer, List<Portion>> pieces = new HashMap<>();

    /** The shards of each size of share, with the emptiest first. */
    private final Map<Double, PriorityQueue<Integer>> byShare = new LinkedHashMap<>();

    /** A shard takes a unit's items until the unit has given out so much weight in all. */
    record Portion(int shard, long end) {}

    private ShardPacking(long[] weights, ShardProportions shares) {
        this.weights = weights;
        this.shares = shares;
        total = Arrays.stream(weights).sum();
        loads = new long[shares.count()];
        shardOf = new int[weights.length];
        Comparator<Integer> emptiest =
                Comparator.<Integer>comparingLong(shard -> loads[shard]).thenComparingInt(shard -> shard);
        for (int shard = 0; shard < loads.length; shard++) {
            byShare.computeIfAbsent(shares.of(shard), share -> new PriorityQueue<>(emptiest))
                    .add(shard);
        }
    }

    /** No unit is cut. */
    static ShardPacking whole(long[] weights, ShardProportions shares) {
        ShardPacking packing = new ShardPacking(weights, shares);
        int[] order = heaviestFirst(weights);
        for (int unit : order) {
            packing.shardOf[unit] = packing.bestFor(weights[unit]);
            packing.add(packing.shardOf[unit], weights[unit]);
        }
        new PackingRefiner(weights, shares, packing.shardOf, packing.loads).improve(order);
        return packing;
    }

    /** A unit that fits in no shard fills the emptiest ones, until the rest of it does. */
    static ShardPacking cuttingHeavy(long[] weights, ShardProportions shares) {
        ShardPacking packing = new ShardPacking(weights, shares);
        for (int unit : heaviestFirst(weights)) {
            packing.placeOrCut(unit);
        }
        return packing;
    }

    /** The one unit that has any weight is cut into the shares, in their order. */
    static ShardPacking inOrder(long[] weights, ShardProportions shares) {
        ShardPacking packing = new ShardPacking(weights, shares);
        List<Portion> cut = new ArrayList<>();
        double part = 0;
        for (int shard = 0; shard < shares.count(); shard++) {
            part += shares.of(shard);
            cut.add(new Portion(shard, Math.round(part * packing.total)));
        }
        packing.pieces.put(heaviestFirst(weights)[0], cut);
        return packing;
    }

    int shardOf(int unit) {
        return shardOf[unit];
    }

    /** For the units that are cut, of which {@link #shardOf} says nothing. */
    Map<Integer, List<Portion>> pieces() {
        return pieces;
    }

    /** The bits of a positive float sort as its value does, so millions of units are sorted with no object each. */
    private static int[] heaviestFirst(long[] weights) {
        long[] ranked = new long
                [(int) Arrays.stream(weights).filter(weight -> weight > 0).count()];
        for (int unit = 0, at = 0; unit < weights.length; unit++) {
            if (weights[unit] > 0) {
                ranked[at++] = (long) -Float.floatToIntBits((float) weights[unit]) << 32 | unit;
            }
        }
        Arrays.sort(ranked);
        return Arrays.stream(ranked).mapToInt(entry -> (int) entry).toArray();
    }

    private double fullness(int shard, long added) {
        return (loads[shard] + added) / shares.of(shard);
    }

    private int bestFor(long weight) {
        int best = -1;
        for (PriorityQueue<Integer> alike : byShare.values()) {
            if (best < 0 || fullness(alike.element(), weight) < fullness(best, weight)) {
                best = alike.element();
            }
        }
        return best;
    }

    /** For a shard that {@link #bestFor} has just given. */
    private void add(int shard, long weight) {
        PriorityQueue<Integer> alike = Objects.requireNonNull(byShare.get(shares.of(shard)));
        alike.remove();
        loads[shard] += weight;
        alike.add(shard);
    }

    private void placeOrCut(int unit) {
        List<Portion> cut = new ArrayList<>();
        for (long left = weights[unit]; left > 0; ) {
            int shard = bestFor(left);
            long taken = left;
            if (left > room(shard, TOLERATED)) {
                shard = bestFor(0);
                taken = Math.max(1, Math.min(left, room(shard, 1)));
            }
            add(shard, taken);
            left -= taken;
            shardOf[unit] = shard;
            cut.add(new Portion(shard, weights[unit] - left));
        }
        if (cut.size() > 1) {
            pieces.put(unit, cut);
        }
    }

    private long room(int shard, double times) {
        double share = shares.of(shard) * total;
        return (long) Math.max(Math.ceil(share), times * share) - loads[shard];
    }
}
