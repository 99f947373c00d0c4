package dev.oarlock.cli.split;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Names the shard of one row or file after another, as a packing has it, and keeps count of what each has got. */
final class Dealer {
    private final Census census;
    private final Packing packing;
    private final Map<Integer, Cut> cuts = new HashMap<>();
    private final long[] items;
    private final long[] bytes;
    private final long[] loads;

    private static final class Cut {
        private final List<Packing.Piece> pieces;
        private int piece;
        private int firstPiece;
        private long given;

        Cut(List<Packing.Piece> pieces) {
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

    Dealer(Census census, Packing packing, int shards) {
        this.census = census;
        this.packing = packing;
        packing.pieces().forEach((unit, pieces) -> cuts.put(unit, new Cut(pieces)));
        items = new long[shards];
        bytes = new long[shards];
        loads = new long[shards];
    }

    int next(long hash, long size) {
        int unit = census.unitOf(hash);
        long weight = census.measure().weigh(size);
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

    boolean hasDealtWhatWasCounted() {
        return Arrays.stream(items).sum() == census.items()
                && Arrays.stream(bytes).sum() == census.bytes();
    }
}
