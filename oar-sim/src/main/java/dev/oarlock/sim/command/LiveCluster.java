package dev.oarlock.sim.command;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.trace.InputLines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The running cluster, as {@code oarhistory} reports it. The server reads its database; the simulator never does. */
final class LiveCluster {
    static final String NAME = "live";

    private LiveCluster() {}

    /** The reader must read to the end. */
    static <T> T read(List<String> arguments, Function<InputLines, T> reader) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("oarlock.bin", ""), "oarhistory").toString());
        command.addAll(arguments);
        Process export = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (InputLines lines = new InputLines(NAME, export.getInputStream())) {
            T read = lines.hasNext() ? reader.apply(lines) : null;
            if (export.waitFor() != 0 || read == null) {
                throw Refusal.unavailable("oarhistory could not export the live cluster");
            }
            return read;
        } finally {
            export.destroy();
        }
    }
}
