package dev.oarlock.cli.personal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Secrets;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * What {@code oar up} was told, kept so that it starts the same cluster the next time.
 *
 * @param database a JDBC URL, or empty for the configuration's
 * @param port empty for the configuration's
 * @param nodes the text of a cluster file, or empty for this machine's real hardware
 */
@RecordBuilder
record SavedOptions(String database, String port, String nodes) implements SavedOptionsBuilder.With {
    static final SavedOptions USUAL = new SavedOptions("", "", "");

    private static final String FILE = "up.properties";
    private static final String FORMAT = "1";

    static Optional<SavedOptions> load(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        Properties saved = new Properties();
        saved.load(new StringReader(Files.readString(file)));
        if (!FORMAT.equals(saved.getProperty("format"))) {
            throw Refusal.malformed(
                    file + " is damaged, or from a newer Oarlock; remove it, and give oar up its options again");
        }
        return Optional.of(new SavedOptions(
                saved.getProperty("database", ""), saved.getProperty("port", ""), saved.getProperty("nodes", "")));
    }

    /** Only the owner can read it, since the URL may hold a password. */
    void save(Path directory) throws IOException {
        Properties saved = new Properties();
        saved.putAll(Map.of("format", FORMAT, "database", database, "port", port, "nodes", nodes));
        StringWriter text = new StringWriter();
        saved.store(text, "Written by oar up");
        Secrets.save(directory.resolve(FILE), text.toString().getBytes(UTF_8));
    }

    boolean isVirtual() {
        return !nodes.isEmpty();
    }
}
