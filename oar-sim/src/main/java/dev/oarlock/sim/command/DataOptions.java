package dev.oarlock.sim.command;

import dev.oarlock.core.data.Bytes;
import dev.oarlock.core.replay.DataModel;
import dev.oarlock.core.replay.DataModel.Mechanisms;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.ReplayVariant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that give each job an input to copy, which no log records, so as to compare caching, placement by data
 * and prefetching.
 */
final class DataOptions {
    private static final int MOST_SPEED = 1_000_000;

    @Option(
            names = "--input-size",
            paramLabel = "SIZE",
            description =
                    "What if each job first copied a data set of this size, such as 100G. Compares no cache, a cache, placement by data and prefetching.")
    private @Nullable String size;

    @Option(
            names = "--data-sets",
            paramLabel = "N",
            description = "The jobs draw from so many data sets. By default each user has one.")
    private @Nullable Integer sets;

    @Option(names = "--cache-size", paramLabel = "SIZE", description = "Each node's cache. The default is 1T.")
    private @Nullable String cache;

    @Option(
            names = "--copy-speed",
            paramLabel = "MB",
            description = "Megabytes a second to each node. The default is 200.")
    private @Nullable Integer copySpeed;

    @Option(names = "--prefetch-speed", paramLabel = "MB", description = "The cap on prefetching. The default is 200.")
    private @Nullable Integer prefetchSpeed;

    boolean isWanted() {
        if (size == null && Stream.of(sets, cache, copySpeed, prefetchSpeed).anyMatch(Objects::nonNull)) {
            throw Refusal.malformed("the jobs have no inputs yet; give their size, as in --input-size 100G");
        }
        return size != null;
    }

    /** One for each set of mechanisms, or the variant itself if no inputs are wanted. */
    List<ReplayVariant> spread(ReplayVariant plain, ReplayInput input) {
        if (!isWanted()) {
            return List.of(plain);
        }
        if (input.coresPerNode().isPresent()) {
            throw Refusal.malformed("caches are on nodes, and this log has only processors; add --nodes N --cores C");
        }
        long bytes = Memory.parseMb(Objects.requireNonNull(size)) * Bytes.MB;
        long room = Memory.parseMb(Objects.requireNonNullElse(cache, "1T")) * Bytes.MB;
        if (bytes > room) {
            throw Refusal.malformed("an input would not fit a node's cache; give a larger --cache-size");
        }
        List<TraceJob> jobs = withInputs(plain.jobs());
        return Stream.of(Mechanisms.values())
                .map(mechanisms -> new ReplayVariant(
                        plain.choice(),
                        (plain.change().isEmpty() ? "" : plain.change() + ", ") + label(mechanisms),
                        plain.setup(),
                        jobs,
                        Optional.of(new DataModel(bytes, room, speed(copySpeed), speed(prefetchSpeed), mechanisms))))
                .toList();
    }

    private static String label(Mechanisms mechanisms) {
        return switch (mechanisms) {
            case NO_CACHE -> "no cache";
            case CACHE -> "cache";
            case PLACEMENT -> "and placement";
            case PREFETCH -> "and prefetch";
        };
    }

    private static long speed(@Nullable Integer given) {
        if (given != null && (given < 1 || given > MOST_SPEED)) {
            throw Refusal.malformed("a speed is from 1 to " + MOST_SPEED + " megabytes a second");
        }
        return Objects.requireNonNullElse(given, 200) * Bytes.MB;
    }

    private List<TraceJob> withInputs(List<TraceJob> jobs) {
        if (sets != null && sets < 1) {
            throw Refusal.malformed("--data-sets must be 1 or more");
        }
        SplittableRandom random = new SplittableRandom(1);
        List<TraceJob> changed = new ArrayList<>();
        for (TraceJob one : jobs) {
            String path = "/" + (sets == null ? one.job().user() : random.nextInt(sets));
            changed.add(new TraceJob(
                    one.name(),
                    one.job().toBuilder().inputs(List.of(path)).build(),
                    one.run(),
                    one.reserved(),
                    one.recordedWait()));
        }
        return changed;
    }
}
