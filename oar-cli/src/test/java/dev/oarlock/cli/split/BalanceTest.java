package dev.oarlock.cli.split;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BalanceTest {
    private static final int ROWS = 100_000;

    @SuppressWarnings("ArrayRecordComponent") // It is never changed.
    private record Dealt(long[] loads, Map<Integer, Set<Integer>> shardsOfKeys, KeyWeights keyWeights) {}

    private static int[] zipf(int keys, double exponent) {
        double[] sums = IntStream.rangeClosed(1, keys)
                .mapToDouble(rank -> Math.pow(rank, -exponent))
                .toArray();
        Arrays.parallelPrefix(sums, Double::sum);
        return new Random(keys)
                .doubles(ROWS, 0, sums[keys - 1])
                .mapToInt(drawn -> -Arrays.binarySearch(sums, drawn) - 1)
                .toArray();
    }

    private static Dealt distribute(int[] keys, int table, ShardProportions shares, boolean cut) {
        KeyWeights keyWeights = new KeyWeights(table, ShardMeasure.COUNT, shares.count());
        long[] hashes = Arrays.stream(keys)
                .mapToLong(key -> keyWeights.add("k" + key, 1))
                .toArray();
        ShardPacking packing = cut
                ? ShardPacking.cuttingHeavy(keyWeights.weights(), shares)
                : ShardPacking.whole(keyWeights.weights(), shares);
        ShardAssigner assigner = new ShardAssigner(keyWeights, packing, shares.count());
        Map<Integer, Set<Integer>> shardsOfKeys = new HashMap<>();
        for (int row = 0; row < keys.length; row++) {
            shardsOfKeys.computeIfAbsent(keys[row], key -> new HashSet<>()).add(assigner.next(hashes[row], 1));
        }
        assertThat(assigner.hasAssignedWhatWasCounted()).isTrue();
        return new Dealt(assigner.loads(), shardsOfKeys, keyWeights);
    }

    private static long largest(long[] loads) {
        return Arrays.stream(loads).max().orElseThrow();
    }

    @ParameterizedTest(name = "{0} keys, exponent {1}, {2} shards, a table of {3}")
    @CsvSource({
        "100, 0.5, 16, 4096",
        "3000, 1.0, 8, 4096",
        "3000, 1.5, 8, 4096",
        "1000000, 0.5, 16, 4096",
        "1000000, 1.0, 12, 4096",
        "1000000, 0.9, 32, 4096"
    })
    void zipfKeysStayWholeAndComeNearTheBound(int keys, double exponent, int shards, int table) {
        int[] rows = zipf(keys, exponent);
        Dealt dealt = distribute(rows, table, ShardProportions.even(shards), false);
        long heaviest = Arrays.stream(rows).filter(key -> key == 0).count();
        assertThat(dealt.shardsOfKeys.values()).allMatch(used -> used.size() == 1);
        assertThat((double) largest(dealt.loads)).isLessThan(1.02 * Math.max(heaviest, ROWS / shards));
        assertThat(largest(dealt.loads)).isLessThan(largest(dealt.keyWeights.ifHashed()));
    }

    @Test
    void aHeavyKeyIsFoundThoughItComesAfterTheTableHasFilled() {
        int[] rows = IntStream.range(0, ROWS)
                .map(row -> row < ROWS / 2 ? row : -(row % 3) - 1)
                .toArray();
        Dealt dealt = distribute(rows, 1024, ShardProportions.even(5), false);
        assertThat(dealt.keyWeights.keys()).isEmpty();
        assertThat(dealt.keyWeights.heaviest()).isBetween(ROWS / 6L - ROWS / 512, ROWS / 6L + 1);
        assertThat((double) largest(dealt.loads)).isLessThan(1.01 * ROWS / 5);
    }

    @Test
    void aFewZipfKeysComeNearTheBestOfAllPackings() {
        for (int keys = 3; keys <= 12; keys++) {
            for (int shards = 2; shards <= 5; shards++) {
                for (double exponent : new double[] {0.1, 0.2, 0.3, 0.5, 0.8, 1, 1.2}) {
                    long[] weights = IntStream.rangeClosed(1, keys)
                            .mapToLong(rank -> Math.round(1e4 * Math.pow(rank, -exponent)))
                            .toArray();
                    ShardPacking packing = ShardPacking.whole(weights, ShardProportions.even(shards));
                    long[] loads = new long[shards];
                    for (int key = 0; key < keys; key++) {
                        loads[packing.shardOf(key)] += weights[key];
                    }
                    assertThat((double) largest(loads))
                            .as("%d keys, exponent %s, %d shards", keys, exponent, shards)
                            .isLessThanOrEqualTo(1.05 * best(weights, 0, new long[shards], Long.MAX_VALUE));
                }
            }
        }
    }

    /** By trying every packing that could still beat the best so far. */
    private static long best(long[] weights, int next, long[] loads, long soFar) {
        if (next == weights.length) {
            return Math.min(soFar, largest(loads));
        }
        long best = soFar;
        for (int shard = 0; shard < loads.length && (shard == 0 || loads[shard - 1] > 0); shard++) {
            loads[shard] += weights[next];
            best = loads[shard] < best ? best(weights, next + 1, loads, best) : best;
            loads[shard] -= weights[next];
        }
        return best;
    }

    @Test
    void onlyKeysThatFitNowhereAreSplit() {
        Dealt dealt = distribute(zipf(100_000, 1.3), 1024, ShardProportions.even(12), true);
        assertThat((double) largest(dealt.loads)).isLessThan(1.02 * ROWS / 12);
        assertThat(dealt.shardsOfKeys.keySet())
                .filteredOn(key -> dealt.shardsOfKeys.get(key).size() > 1)
                .containsExactlyInAnyOrder(0, 1);
        assertThat(dealt.shardsOfKeys.get(0)).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({"0.9, false", "2, true"})
    void shardsFollowTheirWeights(double exponent, boolean cut) {
        ShardProportions shares = ShardProportions.weighted(List.of("1", "4", "0.5", "1", "3.5"));
        long[] loads = distribute(zipf(2000, exponent), 4096, shares, cut).loads;
        assertThat(shares.excess(loads)).isLessThan(1.011);
        assertThat(loads[1]).isBetween(39_000L, 40_500L);
    }
}
