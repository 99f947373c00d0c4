package dev.oarlock.sim.trace;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.oarlock.core.replay.History;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.Submission;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** Reads and writes the format of {@link History}. */
public final class HistoryFile {
    private static final String VERSION_KEY = "oarlock_history";

    /** Loaded only when it is needed, since that takes a noticeable part of a short replay. */
    private static final class Json {
        static final ObjectMapper MAPPER = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .withConfigOverride(
                        History.Entry.class,
                        entry -> entry.setInclude(JsonInclude.Value.construct(
                                JsonInclude.Include.NON_DEFAULT, JsonInclude.Include.ALWAYS)))
                .build();
    }

    private HistoryFile() {}

    static boolean recognises(String beginning) {
        return beginning.stripLeading().startsWith("{");
    }

    public static void write(Setup setup, List<Submission> jobs, Appendable out) throws IOException {
        out.append(Json.MAPPER.writeValueAsString(History.Header.of(setup))).append('\n');
        for (Submission job : jobs) {
            History.Entry entry = History.Entry.of(job.job(), 0, job.run(), false, job.reserved());
            out.append(Json.MAPPER.writeValueAsString(entry)).append('\n');
        }
    }

    /** Reads the first line alone. */
    static Setup setup(Lines lines) {
        String line = lines.next();
        while (line.isBlank()) {
            line = lines.next();
        }
        JsonNode version = parse(lines, line, JsonNode.class).path(VERSION_KEY);
        if (version.isMissingNode()) {
            throw lines.refusal("there is no " + VERSION_KEY
                    + " key; keep the first line that oarhistory writes, which describes the cluster");
        }
        if (version.asInt() != History.VERSION) {
            throw lines.refusal(
                    "this is version " + Excerpt.of(version.asText()) + " of the format, and this oarsim reads "
                            + History.VERSION + "; use the oarsim that came with the server");
        }
        Setup setup = parse(lines, line, History.Header.class).setup();
        if (setup == null
                || setup.holdBack() == null
                || setup.fairShare() == null
                || setup.fairShare().weights() == null) {
            throw lines.refusal("the setup is incomplete; keep the first line as oarhistory writes it");
        }
        return setup;
    }

    static Trace read(Lines lines) {
        Setup setup = setup(lines);
        Intake intake = new Intake();
        Map<String, List<Request>> requests = new HashMap<>();
        lines.forEachRemaining(line -> {
            if (!line.isBlank()) {
                History.Entry entry = parse(lines, line, History.Entry.class);
                if (entry.submit() == 0 && !line.contains("\"submit\"")) {
                    throw lines.refusal("there is no submit; give the time in seconds");
                }
                job(lines, entry, requests, intake);
            }
        });
        return intake.trace(lines, Optional.of(setup), 0, OptionalLong.of(0), List.of());
    }

    private static void job(Lines lines, History.Entry entry, Map<String, List<Request>> requests, Intake intake) {
        check(lines, "id", entry.id(), 1, Long.MAX_VALUE);
        check(lines, "submit", entry.submit(), 0, Intake.LATEST_TIME);
        check(lines, "start", entry.start(), 0, Intake.LATEST_TIME);
        check(lines, "run", entry.run(), 0, Intake.LATEST_TIME);
        check(lines, "not_before", entry.notBefore(), 0, Intake.LATEST_TIME);
        List<Request> request =
                requests.computeIfAbsent(Objects.requireNonNullElse(entry.request(), ""), text -> request(lines, text));
        if (entry.run() == 0) {
            intake.drop("never started");
        } else if (entry.inner()) {
            intake.drop("ran within another job, which stands for it");
        } else {
            intake.keep(entry.submission(request));
        }
    }

    private static void check(Lines lines, String key, long value, long least, long most) {
        if (value < least || value > most) {
            throw lines.refusal(key + " is " + value + "; give a whole number from " + least + " to " + most);
        }
    }

    private static List<Request> request(Lines lines, String text) {
        try {
            Request request = Request.stored(text);
            if (request.groups().isEmpty() || !request.hasWalltime()) {
                throw Refusal.malformed("give resources and a walltime, as in /host=1/gpu=2,walltime=2:0:0");
            }
            return List.of(request);
        } catch (Refusal refusal) {
            throw lines.refusal("request: " + refusal.getMessage());
        }
    }

    private static <T> T parse(Lines lines, String line, Class<T> type) {
        try {
            T value = Json.MAPPER.readValue(line, type);
            if (value == null) {
                throw lines.refusal("this is not a JSON object; give one on each line");
            }
            return value;
        } catch (UnrecognizedPropertyException unknown) {
            List<String> keys =
                    unknown.getKnownPropertyIds().stream().map(String::valueOf).toList();
            throw lines.refusal("there is no key " + Excerpt.of(unknown.getPropertyName()) + "; "
                    + Spelling.hint(unknown.getPropertyName(), keys));
        } catch (JsonProcessingException failure) {
            String key = failure instanceof JsonMappingException mapping
                    ? mapping.getPath().stream()
                            .map(JsonMappingException.Reference::getFieldName)
                            .filter(Objects::nonNull)
                            .collect(Collectors.joining("."))
                    : "";
            throw lines.refusal(
                    key.isEmpty()
                            ? "this is not one whole JSON object; give one on each line"
                            : Excerpt.of(key)
                                    + " has a value that is incomplete or of the wrong kind; write it as oarhistory does");
        }
    }
}
