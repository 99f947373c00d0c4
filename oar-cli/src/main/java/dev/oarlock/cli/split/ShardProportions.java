package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** How many shards there are, and the part of the whole that is due to each. */
final class ShardProportions {
    /** Their names have four digits. */
    static final int MOST = 9999;

    private final double[] parts;

    private ShardProportions(double[] weights) {
        double sum = Arrays.stream(weights).sum();
        parts = Arrays.stream(weights).map(weight -> weight / sum).toArray();
    }

    static ShardProportions even(int shards) {
        return new ShardProportions(
                IntStream.range(0, checked(shards)).mapToDouble(shard -> 1).toArray());
    }

    static ShardProportions weighted(List<String> weights) {
        checked(weights.size());
        return new ShardProportions(
                weights.stream().mapToDouble(ShardProportions::weight).toArray());
    }

    private static int checked(int shards) {
        if (shards < 1 || shards > MOST) {
            throw Refusal.pastLimit("there can be from 1 to " + MOST + " shards, not " + shards);
        }
        return shards;
    }

    private static double weight(String typed) {
        if (!typed.strip().matches("\\d{1,9}(\\.\\d{1,9})?|\\.\\d{1,9}") || Double.parseDouble(typed) == 0) {
            throw Refusal.malformed(
                    "--weights has " + Excerpt.of(typed) + "; give a number above 0 for each shard, as in 1,1,2.5");
        }
        return Double.parseDouble(typed);
    }

    static String name(int shard) {
        return String.format(Locale.ROOT, "shard-%04d", shard + 1);
    }

    int count() {
        return parts.length;
    }

    double of(int shard) {
        return parts[shard];
    }

    boolean areEven() {
        return Arrays.stream(parts).allMatch(part -> part == parts[0]);
    }

    /** How many times its share the fullest shard holds. */
    double excess(long[] loads) {
        long total = Arrays.stream(loads).sum();
        return IntStream.range(0, parts.length)
                .mapToDouble(shard -> loads[shard] / parts[shard] / total)
                .max()
                .orElseThrow();
    }

    /** No packing has a lower {@link #excess}, if something so heavy has to stay whole. */
    double leastExcess(long heaviest, long total) {
        return Math.max(1, heaviest / Arrays.stream(parts).max().orElseThrow() / total);
    }
}
