package dev.oarlock.agent.run;

import dev.oarlock.agent.hardware.ExternalProgram;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a disk can run out of, and how much of it a job's {@code TMPDIR} takes. */
enum DiskSupply {
    MEGABYTES("MB", "-m", 4, 512, 4096) {
        @Override
        Level level(Path folder) {
            return new Level(
                    folder.toFile().getUsableSpace() >> 20, folder.toFile().getTotalSpace() >> 20);
        }

        @Override
        long heldBy(NodeRun run) {
            return super.heldBy(run) + (deletedButOpen(run) >> 20);
        }
    },
    FILES("files", "--inodes", 200, 50_000, 400_000) {
        /** Java cannot count inodes. A file system that has no limit on them gives a total of 0. */
        @Override
        Level level(Path folder) {
            String[] counts = STAT.run(List.of("-f", "-c", "%d %c", "--", folder.toString()), Map.of())
                    .output()
                    .strip()
                    .split(" ", -1);
            return counts.length == 2 && counts[0].matches("\\d{1,18}") && counts[1].matches("\\d{1,18}")
                    ? new Level(Long.parseLong(counts[0]), Long.parseLong(counts[1]))
                    : new Level(0, 0);
        }
    };

    private static final ExternalProgram STAT = new ExternalProgram("stat", Duration.ofSeconds(10));
    private static final ExternalProgram DU = new ExternalProgram("du", Duration.ofMinutes(1));
    private static final String DELETED = " (deleted)";

    final String unit;

    /** More than a job can take in that time. */
    final long perMillisecond;

    private final String duOption;
    private final long leastReserve;
    private final long mostReserve;

    record Level(long free, long total) {}

    DiskSupply(String unit, String duOption, long perMillisecond, long leastReserve, long mostReserve) {
        this.unit = unit;
        this.duOption = duOption;
        this.perMillisecond = perMillisecond;
        this.leastReserve = leastReserve;
        this.mostReserve = mostReserve;
    }

    abstract Level level(Path folder);

    /** Counting inodes starts a program, so it is done less often. */
    long shortestPauseMillis() {
        return this == FILES ? 250 : 20;
    }

    /** What is kept for the other jobs: a fiftieth, within bounds. */
    long reserve(long total) {
        return Math.min(total / 4, Math.max(leastReserve, Math.min(total / 50, mostReserve)));
    }

    long heldBy(NodeRun run) {
        return DU.run(List.of("-sx", duOption, "--", run.scratch()), Map.of())
                .output()
                .lines()
                .filter(line -> line.matches("\\d+\\t.*"))
                .mapToLong(line -> Long.parseLong(line.substring(0, line.indexOf('\t'))))
                .sum();
    }

    /** Python's {@code TemporaryFile} and its like have no name that {@code du} could find. */
    static long deletedButOpen(NodeRun run) {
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
