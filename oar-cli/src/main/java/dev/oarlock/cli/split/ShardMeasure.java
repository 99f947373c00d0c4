package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;

/** What the shards are balanced by: the number of rows or files, or their bytes. */
enum ShardMeasure {
    COUNT,
    BYTES;

    /** The count goes by the name of what is counted. */
    static ShardMeasure named(String typed, String noun) {
        if (!typed.equalsIgnoreCase("bytes") && !typed.equalsIgnoreCase(noun + "s")) {
            throw Refusal.malformed("--by is " + Excerpt.of(typed) + "; choose " + noun + "s or bytes");
        }
        return typed.equalsIgnoreCase("bytes") ? BYTES : COUNT;
    }

    /** An empty file still has to go somewhere, so nothing weighs nothing. */
    long weigh(long bytes) {
        return this == COUNT ? 1 : Math.max(1, bytes);
    }
}
