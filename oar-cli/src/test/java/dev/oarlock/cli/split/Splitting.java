package dev.oarlock.cli.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.ParserPool;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs the command in this JVM, with the folder "out" beside its input. */
record Splitting(Path out, String report, String notices) {
    static Splitting of(Path input, String options) {
        Path out = input.resolveSibling("out");
        List<String> words = new ArrayList<>(List.of(input.toString(), "--out", out.toString()));
        words.addAll(List.of(options.split(" ", -1)));
        Oarsplit command = new Oarsplit();
        ParserPool.parse(ParserPool.create(command), words);
        List<String> lines = new ArrayList<>();
        List<String> notices = new ArrayList<>();
        command.split(lines::add, notices::add);
        return new Splitting(out, String.join("\n", lines), String.join("\n", notices));
    }

    /** The message. Nothing may have been left behind, or taken away. */
    static String refused(Path input, String options) throws IOException {
        List<Path> before = beneath(input.getParent());
        Refusal refusal = catchThrowableOfType(Refusal.class, () -> of(input, options));
        assertThat(refusal).as("a refusal").isNotNull();
        assertThat(beneath(input.getParent())).isEqualTo(before);
        return refusal.getMessage();
    }

    static List<Path> beneath(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.skip(1).sorted().toList();
        }
    }

    List<String> texts(Charset charset) throws IOException {
        List<String> texts = new ArrayList<>();
        for (Path shard : beneath(out)) {
            texts.add(Files.readString(shard, charset));
        }
        return texts;
    }
}
