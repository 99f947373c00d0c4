package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.RunReport;
import dev.oarlock.wire.link.Codec;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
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
        return Stream.of(newer, older)
                .flatMap(file -> read(file, run.toString()).stream())
                .filter(report -> report.run().equals(run) && report.node().equals(node))
                .findFirst();
    }

    private static List<RunReport> read(Path file, String sought) {
        List<RunReport> reports = new ArrayList<>();
        try (BufferedReader lines = new BufferedReader(new FileReader(file.toFile(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                try {
                    if (line.contains(sought)) {
                        reports.add(REPORTS.decode(line.getBytes(UTF_8)));
                    }
                } catch (ProtocolException e) {
                    LOG.debug("A line of {} is cut short", file, e);
                }
            }
        } catch (IOException e) {
            LOG.debug("Cannot read {}", file, e);
        }
        return reports;
    }

    synchronized List<RunReport> all() {
        return Stream.concat(read(older, "").stream(), read(newer, "").stream()).toList();
    }
}
