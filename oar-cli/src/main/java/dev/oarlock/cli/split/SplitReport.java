package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** What was written, how skewed the keys are and how even the shards. Sizes are counted, and not taken from the plan. */
record SplitReport(
        SplitSource source,
        KeyWeights keyWeights,
        ShardAssigner assigner,
        ShardProportions shares,
        boolean keyed,
        boolean keysWhole) {
    private static final double UNEVEN = 1.05;

    static String count(long number, String noun) {
        return format("%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        String row = "%-" + (ShardProportions.name(0) + source.extension()).length() + "s  %12s  %15s";
        lines.add(format(row, "SHARD", source.noun().toUpperCase(Locale.ROOT) + "S", "BYTES"));
        for (int shard = 0; shard < shares.count(); shard++) {
            lines.add(format(
                    row,
                    ShardProportions.name(shard) + source.extension(),
                    assigner.items(shard),
                    assigner.bytes(shard)));
        }
        lines.add("");
        lines.add(keyed ? skew() : total());
        lines.add(evenness());
        return lines;
    }

    /** With no key to know it by, the header is a guess, which the user should see. */
    private String total() {
        return count(keyWeights.items(), source.noun())
                + (source.header().isEmpty() ? "" : ", in each shard under the header " + Excerpt.of(source.header()))
                + ".";
    }

    private String skew() {
        String keys = keyWeights.keys().isPresent()
                ? count(keyWeights.keys().getAsInt(), "key")
                : "over " + count(KeyWeights.USUAL_KEYS, "key");
        String mean = keyWeights.keys().isPresent()
                ? format(
                        ": %,.1f times the mean",
                        (double) keyWeights.heaviest() * keyWeights.keys().getAsInt() / keyWeights.total())
                : "";
        return format(
                "%s with %s. The heaviest, %s, has %.1f%% of the %s%s.",
                count(keyWeights.items(), source.noun()),
                keys,
                Excerpt.of(source.shown(keyWeights.heaviestKey())),
                100.0 * keyWeights.heaviest() / keyWeights.total(),
                keyWeights.measure() == ShardMeasure.BYTES ? "bytes" : source.noun() + "s",
                mean);
    }

    private String evenness() {
        String text = format("The fullest shard has %.3f times its share.", shares.excess(assigner.loads()));
        if (keysWhole) {
            text += format(
                    " No split can be below %.3f.", shares.leastExcess(keyWeights.heaviest(), keyWeights.total()));
        } else if (keyed) {
            text += " That took splitting " + count(assigner.keysSplit(), "key") + ".";
        }
        return keyed && shares.areEven()
                ? text + format(" Hashing the keys would give %.3f.", shares.excess(keyWeights.ifHashed()))
                : text;
    }

    List<String> notices() {
        List<String> notices = new ArrayList<>();
        if (keyed && keyWeights.keyless() > 0) {
            notices.add("the key is empty in " + count(keyWeights.keyless(), source.noun())
                    + ", and that counts as one key");
        }
        long empty = IntStream.range(0, shares.count())
                .filter(shard -> assigner.items(shard) == 0)
                .count();
        if (empty > 0) {
            notices.add(count(empty, "shard") + " got nothing; ask for fewer");
        }
        if (keyed && keysWhole && shares.excess(assigner.loads()) > UNEVEN) {
            notices.add("the shards are uneven because each key stays whole; if a key need not, add --split-heavy");
        }
        return notices;
    }
}
