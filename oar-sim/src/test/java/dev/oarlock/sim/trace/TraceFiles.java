package dev.oarlock.sim.trace;

import dev.oarlock.core.replay.Setup;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;

/** Reads whole files for the tests. */
public final class TraceFiles {
    private TraceFiles() {}

    /** For a file whose jobs name no Slurm partitions or GPU types, and no local times. */
    public static Trace jobs(Path file) {
        try (InputLines lines = InputLines.open(file)) {
            return Trace.read(lines, List.of(), ZoneOffset.UTC);
        }
    }

    public static Setup nodes(Path file) {
        try (InputLines lines = InputLines.open(file)) {
            return NodeList.of(lines).setup();
        }
    }
}
