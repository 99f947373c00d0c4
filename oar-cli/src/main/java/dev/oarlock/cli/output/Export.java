package dev.oarlock.cli.output;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options {@code -J} and {@code -Y}, and the printing of maps, lists and plain values that they ask for. */
public final class Export {
    @Option(
            names = {"-J", "--json"},
            description = "Print JSON.")
    private boolean json;

    @Option(
            names = {"-Y", "--yaml"},
            description = "Print YAML.")
    private boolean yaml;

    public boolean isWanted() {
        if (json && yaml) {
            throw Refusal.malformed("give -J or -Y, not both");
        }
        return json || yaml;
    }

    /** Ends in a line feed. */
    public String text(Object value) {
        try {
            return yaml ? Yaml.WRITER.writeValueAsString(value) : IndentedJson.WRITER.writeValueAsString(value) + "\n";
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prints the members if JSON or YAML is wanted, and otherwise the lines. The other stream is never read. */
    public CompletableFuture<Integer> printOr(
            Session session, Stream<? extends Map.Entry<?, ?>> members, Stream<String> lines) {
        return isWanted() ? print(session, members) : Listing.print(session, lines);
    }

    /** Prints one object with these members, never holding more than a few of them. */
    public CompletableFuture<Integer> print(Session session, Stream<? extends Map.Entry<?, ?>> members) {
        Iterator<? extends Map.Entry<?, ?>> rest = members.iterator();
        if (!rest.hasNext()) {
            session.println("{}");
            return RelayCommand.exit(0);
        }
        session.print(yaml ? "---\n" : "{\n");
        return Listing.print(session, Stream.iterate(member(rest), text -> !text.isEmpty(), text -> member(rest)));
    }

    /** Empty after the last. */
    private String member(Iterator<? extends Map.Entry<?, ?>> rest) {
        if (!rest.hasNext()) {
            return "";
        }
        String alone = text(Map.ofEntries(rest.next()));
        return yaml
                ? alone
                : alone.substring("{\n".length(), alone.length() - "\n}\n".length())
                        + (rest.hasNext() ? ",\n" : "\n}\n");
    }

    // Holders, so that a server whose users never ask for a format never loads its library.
    private static final class IndentedJson {
        static final ObjectWriter WRITER = Json.writer()
                .with(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                                .withObjectEmptySeparator("")
                                .withArrayEmptySeparator(""))
                        .withObjectIndenter(new DefaultIndenter("   ", "\n")));
    }

    private static final class Yaml {
        static final ObjectWriter WRITER = Json.writer()
                .with(YAMLFactory.builder()
                        .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
                        .build());
    }
}
