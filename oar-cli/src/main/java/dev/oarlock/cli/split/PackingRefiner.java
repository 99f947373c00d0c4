package dev.oarlock.cli.split;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * Lowers the fullest shard of a packing, in place. Heaviest-first alone can end a third above the best, but only where
 * no light units are left to fill the gaps. So only the heaviest are moved, and for a fixed number of tries.
 */
final class PackingRefiner {
    private static final int NO_UNIT = -1;
    private static final int TRADED = 2048;
    private static final int SEARCHED = 64;
    private static final long MOST_TRIES = 10_000_000;

    /** A search does not look for less of a gain than this. */
    private static final double WORTHWHILE = 0.998;

    private final long[] weights;
    private final ShardProportions shares;
    private final int[] shardOf;
    private final long[] loads;
    private long tries;

    /** One unit goes to a shard, and another, or {@link #NO_UNIT}, comes back. The fuller of the two is then so full. */
    private record Trade(int given, int taken, int shard, double fullness) {}

    PackingRefiner(long[] weights, ShardProportions shares, int[] shardOf, long[] loads) {
        this.weights = weights;
        this.shares = shares;
        this.shardOf = shardOf;
        this.loads = loads;
    }

    void improve(int[] heaviestFirst) {
        trade(Arrays.copyOf(heaviestFirst, Math.min(heaviestFirst.length, TRADED)));
        if (heaviestFirst.length <= SEARCHED) {
            tries = 0;
            new BranchAndBound(heaviestFirst).place(0, 0);
        }
    }

    private double fullness(int shard, long added) {
        return (loads[shard] + added) / shares.of(shard);
    }

    private int fullest() {
        return IntStream.range(0, loads.length)
                .boxed()
                .max(Comparator.comparingDouble(shard -> fullness(shard, 0)))
                .orElseThrow();
    }

    private void trade(int[] units) {
        while (tries < MOST_TRIES) {
            int fullest = fullest();
            int[] own = Arrays.stream(units)
                    .filter(unit -> shardOf[unit] == fullest)
                    .toArray();
            tries += (own.length + 1L) * (units.length + loads.length);
            Trade best = new Trade(NO_UNIT, NO_UNIT, fullest, fullness(fullest, 0));
            for (int given : own) {
                for (int shard = 0; shard < loads.length; shard++) {
                    best = better(best, given, NO_UNIT, shard);
                }
                for (int taken : units) {
                    best = better(best, given, taken, shardOf[taken]);
                }
            }
            if (best.given == NO_UNIT) {
                return;
            }
            move(best.given, best.shard);
            if (best.taken != NO_UNIT) {
                move(best.taken, fullest);
            }
        }
    }

    private Trade better(Trade best, int given, int taken, int shard) {
        long moved = weights[given] - (taken == NO_UNIT ? 0 : weights[taken]);
        double after = Math.max(fullness(shardOf[given], -moved), fullness(shard, moved));
        return after < best.fullness ? new Trade(given, taken, shard, after) : best;
    }

    private void move(int unit, int shard) {
        loads[shardOf[unit]] -= weights[unit];
        loads[shard] += weights[unit];
        shardOf[unit] = shard;
    }

    /** Branch and bound, which finds the packings that no single trade leads to. */
    private final class BranchAndBound {
        private final int[] units;
        private final int[] tried;
        private final long[] triedLoads = new long[loads.length];
        private double bound = WORTHWHILE * fullness(fullest(), 0);

        BranchAndBound(int[] units) {
            this.units = units;
            tried = new int[units.length];
        }

        void place(int next, double fullest) {
            if (next == units.length) {
                bound = WORTHWHILE * fullest;
                IntStream.range(0, units.length).forEach(at -> move(units[at], tried[at]));
                return;
            }
            long weight = weights[units[next]];
            for (int shard = 0; shard < loads.length && fullest < bound && tries++ < MOST_TRIES; shard++) {
                double after = (triedLoads[shard] + weight) / shares.of(shard);
                if (after < bound && !isLikeTheOneBefore(shard)) {
                    tried[next] = shard;
                    triedLoads[shard] += weight;
                    place(next + 1, Math.max(fullest, after));
                    triedLoads[shard] -= weight;
                }
            }
        }

        private boolean isLikeTheOneBefore(int shard) {
            return shard > 0 && triedLoads[shard] == triedLoads[shard - 1] && shares.of(shard) == shares.of(shard - 1);
        }
    }
}
