package dev.oarlock.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Invocation;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folder that {@code --shards} names. */
final class Shards {
    private static final int LONGEST_LISTING = 32 << 20;
    private static final Pattern SHARD = Pattern.compile("(\\d{1,18}) (shard-\\d+(?:\\.[^/]*)?)", Pattern.DOTALL);

    private record Shard(String name, long bytes) {}

    private Shards() {}

    /** Absolute paths, or none if there is no folder. The longest job should start first, lest the array wait for it. */
    static CompletableFuture<List<String>> largestFirst(CallerFiles files, @Nullable String typed) {
        if (typed == null) {
            return CompletableFuture.completedFuture(List.of());
        }
        String folder = files.absolute(typed);
        return files.session().listFolder(folder, LONGEST_LISTING).thenApply(listing -> {
            List<String> paths = Stream.of(new String(listing, UTF_8).split("\0", -1))
                    .map(SHARD::matcher)
                    .filter(Matcher::matches)
                    .map(entry -> new Shard(entry.group(2), Long.parseLong(entry.group(1))))
                    .sorted(Comparator.comparingLong(Shard::bytes).reversed().thenComparing(Shard::name))
                    .map(shard -> folder + "/" + Invocation.requireUtf8("the name of a shard", shard.name()))
                    .toList();
            if (paths.isEmpty()) {
                throw Refusal.malformed(
                        Excerpt.of(typed) + " is not a folder with shards such as shard-0001.csv; oarsplit makes one");
            }
            return paths;
        });
    }
}
