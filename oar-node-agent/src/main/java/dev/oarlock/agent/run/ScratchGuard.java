package dev.oarlock.agent.run;

import dev.oarlock.wire.link.Background;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Ends the job whose {@code TMPDIR} is filling the disk, before the last of it goes and other jobs fail. */
final class ScratchGuard {

    private static final long LONGEST_PAUSE_MILLIS = 10_000;
    private static final long IDLE_PAUSE_MILLIS = 250;

    private final Path scratch;
    private final Supplier<List<NodeRun>> runs;
    private final Map<DiskSupply, DiskSurvey<NodeRun>> surveys = new EnumMap<>(DiskSupply.class);
    private final ScheduledExecutorService clock =
            Executors.newSingleThreadScheduledExecutor(task -> Background.daemon("scratch", task));

    ScratchGuard(Path scratch, Supplier<List<NodeRun>> runs) {
        this.scratch = scratch;
        this.runs = runs;
    }

    void start() {
        Stream.of(DiskSupply.values()).forEach(supply -> clock.execute(() -> watch(supply)));
    }

    void stop() {
        clock.shutdownNow();
    }

    private void watch(DiskSupply supply) {
        List<NodeRun> live = runs.get();
        long pause = live.isEmpty() && surveys.containsKey(supply) ? IDLE_PAUSE_MILLIS : look(supply, live);
        var unused = clock.schedule(() -> watch(supply), pause, TimeUnit.MILLISECONDS);
    }

    /** Returns the milliseconds in which the reserve cannot be reached. */
    private long look(DiskSupply supply, List<NodeRun> live) {
        DiskSupply.Level level = supply.level(scratch);
        long reserve = supply.reserve(level.total());
        DiskSurvey<NodeRun> last = surveys.getOrDefault(supply, new DiskSurvey<>(level.free(), Map.of()));
        DiskSurvey<NodeRun> now = new DiskSurvey<>(Math.max(last.free(), level.free()), last.held());
        if (last.isOutdated(level.free())) {
            Map<NodeRun, Long> held = live.stream().collect(Collectors.toMap(run -> run, supply::heldBy));
            now = new DiskSurvey<>(level.free(), held);
            if (level.free() < reserve) {
                now.fillerSince(last).ifPresent(run -> run.endForDisk(held.get(run) + " " + supply.unit));
            }
        }
        surveys.put(supply, now);
        return level.total() == 0
                ? LONGEST_PAUSE_MILLIS
                : Math.max(
                        supply.shortestPauseMillis(),
                        Math.min((level.free() - reserve) / supply.perMillisecond, LONGEST_PAUSE_MILLIS));
    }
}
