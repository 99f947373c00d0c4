package dev.oarlock.cli.split;

import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.Path;

/** What is split. It is read twice: to weigh its keys, and to hand its items out. */
interface SplitSource {
    /** What an item is called. */
    String noun();

    /** What the name of a shard ends in. */
    String extension();

    /** The line that every shard begins with, or empty. */
    default String header() {
        return "";
    }

    void count(Census census, Draft draft) throws IOException;

    void deal(Dealer dealer, Draft draft) throws IOException;

    /** A key as a person would write it. */
    default String shown(String key) {
        return key;
    }

    static Refusal changed(Path input) {
        return Refusal.malformed(input + " changed while it was being split; try again when nothing writes to it");
    }
}
