package dev.oarlock.sim.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.time.ZoneOffset;
import java.util.List;

/** Reads traces from text, and shows their jobs as text. */
final class Texts {
    private Texts() {}

    static InputLines lines(String text) {
        return new InputLines("f", new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    static Trace trace(String text) {
        return Trace.read(lines(text), List.of(), ZoneOffset.UTC);
    }

    static List<String> jobs(Trace trace) {
        return trace.jobs().stream()
                .map(job -> "%s at %d for %d: %s"
                        .formatted(
                                job.name(),
                                job.submitTime(),
                                job.run(),
                                job.job().alternatives().get(0).text()))
                .toList();
    }
}
