package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.RunReport;
import dev.oarlock.wire.link.Codec;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last reports of runs that the server has told the agent to forget, for a server that comes back from a backup and asks again. Two files take turns, and hold at least the last 10,000.
 */
final class EndedRuns {
    private static final Logger LOG = LoggerFactory.getLogger(EndedRuns.class);
    private static final Codec<RunReport> REPORTS = new Codec<>(RunReport.class);
    private static final long FILE_BYTES = 4 << 20;

    private final Path newer;
    private final Path older;

    EndedRuns(Path spool) {
        this.newer = spool.resolve("ended");
        this.older = spool.resolve("ended.old");
    }

    synchronized void add(RunReport report) {
        try {
            if (newer.toFile().length() > FILE_BYTES) {
                Files.move(newer, older, StandardCopyOption.ATOMIC_MOVE);
            }
            try (SeekableByteChannel file = Files.newByteChannel(
                    newer, Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND), Spool.PRIVATE)) {
                // The line break comes first, so that a line that a crash has cut short spoils no other.
                file.write(UTF_8.encode("\n" + new String(REPORTS.encode(report), UTF_8)));
            }
        } catch (IOException e) {
            LOG.warn("Cannot write to {}: {}", newer, e.getMessage());
        }
    }

    synchronized Optional<RunReport> find(UUID run, String node) {
        return find(newer, run, node).or(() -> find(older, run, node));
    }

    private static Optional<RunReport> find(Path file, UUID run, String node) {
        String sought = run.toString();
        try (BufferedReader lines = new BufferedReader(new FileReader(file.toFile(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                RunReport report = line.contains(sought) ? REPORTS.decode(line.getBytes(UTF_8)) : null;
                if (report != null && report.run().equals(run) && report.node().equals(node)) {
                    return Optional.of(report);
                }
            }
        } catch (IOException e) {
            LOG.debug("Nothing is known of run {} in {}", run, file, e);
        }
        return Optional.empty();
    }
}
