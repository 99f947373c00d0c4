package dev.oarlock.core.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.oarlock.core.replay.HistoryFormat;
import java.io.UncheckedIOException;

/**
 * The project's one Jackson configuration. Callers derive their own options from its readers and writers.
 *
 * <p>Whatever can be written can be read back: a key or a text may have any length, and nesting is limited to 1,000
 * levels in both directions. A number may have 1,000 digits. Whoever takes input from a user limits its total size.
 *
 * <p>Jackson is an optional dependency of this module, so that the agent does not carry it. A module that uses this
 * class declares it.
 */
public final class Json {
    private static final int MAX_DEPTH = 1000;
    private static final int MAX_DIGITS = 1000;

    private Json() {}

    /** For streaming without a mapper, which takes longer to start than most replays take to run. */
    public static JsonFactory factory() {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNameLength(Integer.MAX_VALUE)
                        .maxStringLength(Integer.MAX_VALUE)
                        .maxNumberLength(MAX_DIGITS)
                        .maxNestingDepth(MAX_DEPTH)
                        .build())
                .streamWriteConstraints(StreamWriteConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .build())
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .build();
    }

    /**
     * Keys are the names of the records' components. A reader remembers the keys that it has met, so a server takes a
     * new one, which is cheap, for each input whose keys a user chose.
     */
    public static ObjectReader reader() {
        return AsNamed.MAPPER.reader().with(factory());
    }

    public static ObjectWriter writer() {
        return AsNamed.MAPPER.writer();
    }

    /** Keys are in snake case, as in the REST API and the history format. */
    public static ObjectReader snakeCaseReader() {
        return SnakeCase.MAPPER.reader().with(factory());
    }

    public static ObjectWriter snakeCaseWriter() {
        return SnakeCase.MAPPER.writer();
    }

    /** The value on one line, as {@link #writer} writes it. */
    public static String text(Object value) {
        try {
            return writer().writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    // A mapper caches each type's keys, so each naming needs its own. The holders build them on first use.
    private static final class AsNamed {
        static final ObjectMapper MAPPER = new ObjectMapper(factory());
    }

    private static final class SnakeCase {
        static final ObjectMapper MAPPER =
                new ObjectMapper(factory()).setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

        static {
            MAPPER.configOverride(HistoryFormat.Entry.class)
                    .setInclude(
                            JsonInclude.Value.construct(JsonInclude.Include.NON_DEFAULT, JsonInclude.Include.ALWAYS));
        }
    }
}
