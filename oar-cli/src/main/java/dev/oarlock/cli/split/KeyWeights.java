package dev.oarlock.cli.split;

import java.util.Arrays;
import java.util.OptionalInt;

/**
 * The weight of every key, in fixed memory. Keys are known by a 64-bit hash and counted one by one. Whenever the table
 * is full, its lighter half is folded into buckets, and a bucket's keys are from then on placed together.
 *
 * <p>A fold takes at most the median from a key and at least half the table's worth of medians from the whole, so no key
 * is undercounted by more than the total over half the table, wherever in the input it first appears.
 */
final class KeyWeights {
    /** With its buckets, the table then takes 40 MiB. */
    static final int USUAL_KEYS = 1 << 20;

    private final int mostKeys;
    private final ShardMeasure measure;
    private final long[] hashes;

    /** The units to place: first the slots of the table, of which the free ones have 0, and then the buckets. */
    private final long[] weights;

    private final long[] ifHashed;
    private int keys;
    private boolean folded;
    private long items;
    private long bytes;
    private long total;
    private long heaviest;
    private String heaviestKey = "";
    private long keyless;

    /** The number of keys is a power of two. */
    KeyWeights(int mostKeys, ShardMeasure measure, int shards) {
        this.mostKeys = mostKeys;
        this.measure = measure;
        hashes = new long[2 * mostKeys];
        weights = new long[3 * mostKeys];
        ifHashed = new long[shards];
    }

    /** FNV-1a, and then SplitMix64's finaliser, so that every bit can index a table. */
    static long hash(String key) {
        long hash = 0xcbf29ce484222325L;
        for (int at = 0; at < key.length(); at++) {
            hash = (hash ^ key.charAt(at)) * 0x100000001b3L;
        }
        hash = (hash ^ (hash >>> 30)) * 0xbf58476d1ce4e5b9L;
        hash = (hash ^ (hash >>> 27)) * 0x94d049bb133111ebL;
        return hash ^ (hash >>> 31);
    }

    /** Counts a row or a file, and returns the hash of its key. */
    long add(String key, long size) {
        long hash = hash(key);
        long weight = measure.weigh(size);
        int slot = slotOf(hash);
        if (weights[slot] == 0) {
            if (keys == mostKeys) {
                fold();
                slot = slotOf(hash);
            }
            hashes[slot] = hash;
            keys++;
        }
        weights[slot] += weight;
        if (weights[slot] > heaviest) {
            heaviest = weights[slot];
            heaviestKey = key;
        }
        items++;
        bytes += size;
        total += weight;
        keyless += key.isEmpty() ? 1 : 0;
        ifHashed[Math.floorMod(hash, ifHashed.length)] += weight;
        return hash;
    }

    /** Where the key is, or else the free slot where it would go. */
    private int slotOf(long hash) {
        int mask = hashes.length - 1;
        int slot = (int) hash & mask;
        while (weights[slot] != 0 && hashes[slot] != hash) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int bucketOf(long hash) {
        return hashes.length + ((int) (hash >>> 32) & (mostKeys - 1));
    }

    private void fold() {
        long[] oldHashes = new long[keys];
        long[] oldWeights = new long[keys];
        for (int slot = 0, at = 0; slot < hashes.length; slot++) {
            if (weights[slot] != 0) {
                oldHashes[at] = hashes[slot];
                oldWeights[at++] = weights[slot];
                weights[slot] = 0;
            }
        }
        long[] sorted = oldWeights.clone();
        Arrays.sort(sorted);
        long median = sorted[(keys - 1) / 2];
        keys = 0;
        folded = true;
        for (int at = 0; at < oldHashes.length; at++) {
            if (oldWeights[at] <= median) {
                weights[bucketOf(oldHashes[at])] += oldWeights[at];
            } else {
                int slot = slotOf(oldHashes[at]);
                hashes[slot] = oldHashes[at];
                weights[slot] = oldWeights[at];
                keys++;
            }
        }
    }

    /** The index in {@link #weights} of what a key belongs to, once everything is counted. */
    int unitOf(long hash) {
        int slot = slotOf(hash);
        return weights[slot] != 0 ? slot : bucketOf(hash);
    }

    /** Not a copy: the caller only reads it. */
    long[] weights() {
        return weights;
    }

    /** What the shards would weigh if each key went to its hash modulo their number. */
    long[] ifHashed() {
        return ifHashed.clone();
    }

    ShardMeasure measure() {
        return measure;
    }

    /** Empty if there were too many to count. */
    OptionalInt keys() {
        return folded ? OptionalInt.empty() : OptionalInt.of(keys);
    }

    long items() {
        return items;
    }

    long bytes() {
        return bytes;
    }

    long total() {
        return total;
    }

    long heaviest() {
        return heaviest;
    }

    String heaviestKey() {
        return heaviestKey;
    }

    /** How many items have the empty key. */
    long keyless() {
        return keyless;
    }
}
