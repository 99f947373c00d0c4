package dev.oarlock.server.store;

import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Secrets;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * How far a database is known to have come. It is kept in the server's directory, apart from the database, so that one which has gone back
 * is noticed, and a restore can skip the ids that were used.
 */
public record HighWaterMark(long revision, long lastJob) {
    static final HighWaterMark ZERO = new HighWaterMark(0, 0);

    /** Each database has its own, so a server may be pointed at another. The address's options may change, and hold the password. */
    static Path file(Path directory, String url) {
        return directory.resolve(
                url.isEmpty()
                        ? "high-water"
                        : "high-water-" + Secrets.hash(url.split("\\?", 2)[0]).substring(0, 8));
    }

    static HighWaterMark of(Handle handle) {
        return handle.select("SELECT revision, last_job FROM leader")
                .mapTo(HighWaterMark.class)
                .one();
    }

    static HighWaterMark load(Path file) {
        try {
            return Files.exists(file) ? Json.reader().readValue(file.toFile(), HighWaterMark.class) : ZERO;
        } catch (IOException e) {
            throw Refusal.wrongState(file + " cannot be read; remove it, and the server writes it anew");
        }
    }

    void save(Path file) throws IOException {
        Secrets.save(file, Json.text(this).getBytes(StandardCharsets.UTF_8));
    }

    static long lastJobIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.getFileName().toString().matches("high-water(-\\w+)?"))
                    .mapToLong(file -> load(file).lastJob())
                    .max()
                    .orElse(0);
        }
    }
}
