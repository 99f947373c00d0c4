package dev.oarlock.cli.split;

/** What the shards are even in. */
enum Measure {
    COUNT,
    BYTES;

    /** An empty file still has to go somewhere, so nothing weighs nothing. */
    long weigh(long bytes) {
        return this == COUNT ? 1 : Math.max(1, bytes);
    }
}
