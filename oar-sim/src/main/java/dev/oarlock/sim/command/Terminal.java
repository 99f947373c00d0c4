package dev.oarlock.sim.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.report.ReportText;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The standard streams of {@code oarsim}, with its progress bar, its notices and the writing of its output files. */
public record Terminal(InputStream in, PrintWriter out, PrintWriter err, boolean showsProgress, ZoneId zone) {
    private static final int BAR_WIDTH = 30;

    /** What is written to a file. */
    @FunctionalInterface
    public interface Content {
        void writeTo(Writer out) throws IOException;
    }

    public void notice(String text) {
        err.println("oarsim: " + ReportText.printable(text));
        err.flush();
    }

    /** Draws a bar for work that is so far done, from 0 to 1, and began so many seconds ago. */
    public void progress(double done, double seconds) {
        if (showsProgress && seconds >= 1) {
            int filled = (int) (done * BAR_WIDTH);
            String left = done < 0.02 ? "" : ", about " + ReportText.length(seconds * (1 - done) / done) + " left";
            err.print("\r[" + "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled) + "] " + (int) (100 * done) + "%"
                    + left + "\033[K");
            err.flush();
        }
    }

    public void clearProgress() {
        if (showsProgress) {
            err.print("\r\033[K");
            err.flush();
        }
    }

    /** Refuses, before any long work, an output that cannot be written, or that would replace an input or another. */
    public static void checkOutputs(List<String> inputs, @Nullable Path... outputs) throws IOException {
        Set<Path> seen = new HashSet<>();
        for (Path file : outputs) {
            if (file != null) {
                checkOutput(file, inputs);
                if (!seen.add(file.toAbsolutePath().normalize())) {
                    throw Refusal.malformed(
                            file + " is named for two outputs, and one would be lost; name another file");
                }
            }
        }
    }

    private static void checkOutput(Path file, List<String> inputs) throws IOException {
        for (String input : inputs) {
            if (Files.isRegularFile(file) && Files.exists(Path.of(input)) && Files.isSameFile(file, Path.of(input))) {
                throw Refusal.malformed(file + " is also an input, and would be lost; name another file");
            }
        }
        Path folder = file.toAbsolutePath().resolveSibling("");
        if (Files.isDirectory(file)) {
            throw Refusal.malformed(file + " is a folder; name a file");
        }
        if (!Files.isWritable(Files.exists(file) ? file : folder)) {
            throw Refusal.malformed("cannot write " + file + ": "
                    + (Files.isDirectory(folder) ? "permission denied" : "there is no folder " + folder));
        }
    }

    /** To the file, or to standard output if there is none. */
    public void write(@Nullable Path file, Content content) throws IOException {
        if (file == null) {
            content.writeTo(out);
            return;
        }
        try (Writer writer = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8))) {
            content.writeTo(writer);
        } catch (IOException failure) {
            throw new IOException("cannot write " + file + ": " + failure.getMessage(), failure);
        }
    }
}
