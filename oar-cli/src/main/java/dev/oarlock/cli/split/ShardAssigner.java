package dev.oarlock.cli.split;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Assigns each row or file in turn to the shard that a {@link ShardPacking} gives its key, and counts what each shard gets.
 */
final class ShardAssigner {
    private final KeyWeights keyWeights;
    private final ShardPacking packing;
    private final Map<Integer, Cut> cuts = new HashMap<>();
    private final long[] items;
    private final long[] bytes;
    private final long[] loads;

    private static final class Cut {
        private final List<ShardPacking.Portion> pieces;
        private int piece;
        private int firstPiece;
        private long given;

        Cut(List<ShardPacking.Portion> pieces) {
            this.pieces = pieces;
        }

        /** An item goes where its middle falls. The last piece takes whatever the census has not seen of a key. */
        int next(long weight) {
            while (piece < pieces.size() - 1
                    && given + weight / 2 >= pieces.get(piece).end()) {
                piece++;
            }
            firstPiece = given == 0 ? piece : firstPiece;
            given += weight;
            return pieces.get(piece).shard();
        }
    }

    ShardAssigner(KeyWeights keyWeights, ShardPacking packing, int shards) {
        this.keyWeights = keyWeights;
        this.packing = packing;
        packing.pieces().forEach((unit, pieces) -> cuts.put(unit, new Cut(pieces)));
        items = new long[shards];
        bytes = new long[shards];
        loads = new long[shards];
    }

    int next(long hash, long size) {
        int unit = keyWeights.unitOf(hash);
        long weight = keyWeights.measure().weigh(size);
        Cut cut = cuts.isEmpty() ? null : cuts.get(unit);
        int shard = cut == null ? packing.shardOf(unit) : cut.next(weight);
        items[shard]++;
        bytes[shard] += size;
        loads[shard] += weight;
        return shard;
    }

    int shards() {
        return items.length;
    }

    long items(int shard) {
        return items[shard];
    }

    long bytes(int shard) {
        return bytes[shard];
    }

    long[] loads() {
        return loads.clone();
    }

    long keysSplit() {
        return cuts.values().stream().filter(cut -> cut.piece > cut.firstPiece).count();
    }

    boolean hasAssignedWhatWasCounted() {
        return Arrays.stream(items).sum() == keyWeights.items()
                && Arrays.stream(bytes).sum() == keyWeights.bytes();
    }
}
