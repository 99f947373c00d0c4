package dev.oarlock.agent.run;

import dev.oarlock.agent.hardware.ExternalProgram;
import dev.oarlock.wire.link.Background;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Ends the job whose {@code TMPDIR} is filling the disk, before the last of it goes and other jobs fail. */
final class ScratchGuard {
    private static final long MB = 1 << 20;

    /** Faster than a job can write, so that the reserve outlasts the pause between two looks. */
    private static final long BYTES_PER_MILLISECOND = 4 * MB;

    private static final long SHORTEST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 1000;
    private static final String DELETED = " (deleted)";

    private final File disk;
    private final Supplier<List<NodeRun>> runs;
    private final ExternalProgram du = new ExternalProgram("du", Duration.ofSeconds(60));
    private final Thread thread = Background.daemon("scratch", this::keepWatching);

    /** What was free when nobody was to blame, or the last job was ended. Measuring again is futile until it has fallen. */
    private long measuredAt = Long.MAX_VALUE;

    ScratchGuard(Path scratch, Supplier<List<NodeRun>> runs) {
        this.disk = scratch.toFile();
        this.runs = runs;
    }

    void start() {
        thread.start();
    }

    void stop() {
        thread.interrupt();
    }

    private void keepWatching() {
        try {
            while (true) {
                Thread.sleep(look());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns the milliseconds until the next look. */
    private long look() {
        long total = disk.getTotalSpace();
        long reserve = Math.min(total / 4, Math.max(512 * MB, Math.min(total / 50, 4096 * MB)));
        long free = disk.getUsableSpace();
        List<NodeRun> live = runs.get();
        if (free >= reserve || live.isEmpty()) {
            measuredAt = Long.MAX_VALUE;
        } else if (free <= measuredAt - reserve / 16) {
            measuredAt = free;
            // A job that holds little is not why the disk is full, and ending it would not help.
            live.stream()
                    .map(run -> Map.entry(run, bytesOf(run)))
                    .max(Map.Entry.comparingByValue())
                    .filter(most -> most.getValue() > Math.max(free, reserve / 4))
                    .ifPresent(most -> {
                        most.getKey().endForDisk(most.getValue() / MB);
                        measuredAt = Long.MAX_VALUE;
                    });
        }
        return live.isEmpty()
                ? LONGEST_PAUSE_MILLIS / 4
                : Math.max(
                        SHORTEST_PAUSE_MILLIS,
                        Math.min((free - reserve) / BYTES_PER_MILLISECOND, LONGEST_PAUSE_MILLIS));
    }

    private long bytesOf(NodeRun run) {
        long named = du.run(List.of("-sxk", "--", run.scratch()), Map.of())
                .output()
                .lines()
                .filter(line -> line.matches("\\d+\\t.*"))
                .mapToLong(line -> Long.parseLong(line.substring(0, line.indexOf('\t'))) * 1024)
                .sum();
        return named + deletedButOpen(run);
    }

    /** Python's {@code TemporaryFile} and its like have no name that {@code du} could find. */
    private static long deletedButOpen(NodeRun run) {
        Map<Path, Long> sizes = new HashMap<>();
        for (long pid : run.pids()) {
            File[] open = new File("/proc/" + pid + "/fd").listFiles();
            for (File descriptor : open == null ? new File[0] : open) {
                try {
                    Path target = Files.readSymbolicLink(descriptor.toPath());
                    if (target.startsWith(run.scratch()) && target.toString().endsWith(DELETED)) {
                        sizes.put(target, descriptor.length());
                    }
                } catch (IOException e) {
                    // It has been closed since the listing.
                }
            }
        }
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }
}
