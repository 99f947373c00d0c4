package dev.oarlock.cli.split;

import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.Path;

/** The file or folder to split. It is read twice: to weigh its keys, and to write its items into the shards. */
interface SplitSource {
    /** What an item is called. */
    String noun();

    /** What the name of a shard ends in. */
    String extension();

    /** The line that every shard begins with, or empty. */
    default String header() {
        return "";
    }

    void count(KeyWeights keyWeights, PendingOutput output) throws IOException;

    void distribute(ShardAssigner assigner, PendingOutput output) throws IOException;

    /** A key as a person would write it. */
    default String shown(String key) {
        return key;
    }

    static Refusal changed(Path input) {
        return Refusal.malformed(input + " changed while it was being split; try again when nothing writes to it");
    }
}
