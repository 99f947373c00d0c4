package dev.oarlock.sim.trace;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.replay.HistoryFormat;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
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
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Reads and writes the format of {@link HistoryFormat}. */
public final class HistoryFile {
    private static final String VERSION_KEY = "oarlock_history";

    /** The keys that the first line needs, after the path of the object that has them. A path goes through lists. */
    private static final List<String> SETUP_KEYS = List.of(
            ": setup",
            "setup: nodes tokens hold_back queues quotas fair_share",
            "setup.nodes: name cores_per_socket memory_mb gpus properties",
            "setup.nodes.gpus: index model links",
            "setup.queues: name policy placement",
            "setup.quotas: user project queue jobs cores gpus gpu_hours",
            "setup.fair_share: half_life ageing depth weights",
            "setup.fair_share.weights: users projects");

    /** Loaded only when it is needed, since that takes a noticeable part of a short replay. */
    private static final class Parser {
        static final ObjectReader READER = Json.snakeCaseReader()
                .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .without(DeserializationFeature.ACCEPT_FLOAT_AS_INT);
    }

    private HistoryFile() {}

    static boolean recognises(String beginning) {
        return beginning.stripLeading().startsWith("{");
    }

    public static void write(Setup setup, List<TraceJob> jobs, Appendable out) throws IOException {
        out.append(Json.snakeCaseWriter().writeValueAsString(HistoryFormat.Header.of(setup)))
                .append('\n');
        for (TraceJob job : jobs) {
            HistoryFormat.Entry entry = HistoryFormat.Entry.of(job.job(), 0, job.run(), false, job.reserved());
            out.append(Json.snakeCaseWriter().writeValueAsString(entry)).append('\n');
        }
    }

    /** Reads the first line alone. */
    static Setup setup(InputLines lines) {
        String line = lines.next();
        while (line.isBlank()) {
            line = lines.next();
        }
        JsonNode header = parse(lines, line, JsonNode.class);
        JsonNode version = header.path(VERSION_KEY);
        if (version.isMissingNode()) {
            throw lines.refusal("there is no " + VERSION_KEY
                    + " key; keep the first line that oarhistory writes, which describes the cluster");
        }
        if (version.asInt() != HistoryFormat.VERSION) {
            throw lines.refusal(
                    "this is version " + Excerpt.of(version.asText()) + " of the format, and this oarsim reads "
                            + HistoryFormat.VERSION + "; use the oarsim that came with the server");
        }
        for (String needed : SETUP_KEYS) {
            String[] parts = needed.split(": ", 2);
            List<JsonNode> objects = objectsAt(header, parts[0]);
            for (String key : parts[1].split(" ", -1)) {
                if (objects.stream().anyMatch(object -> !object.hasNonNull(key))) {
                    throw lines.refusal("there is no key " + key + (parts[0].isEmpty() ? "" : " in " + parts[0])
                            + "; keep the first line as oarhistory writes it");
                }
            }
        }
        return parse(lines, line, HistoryFormat.Header.class).setup();
    }

    private static List<JsonNode> objectsAt(JsonNode root, String path) {
        Stream<JsonNode> found = Stream.of(root);
        for (String key : path.isEmpty() ? new String[0] : path.split("\\.", -1)) {
            found = found.map(node -> node.path(key))
                    .flatMap(
                            node -> node.isArray() ? StreamSupport.stream(node.spliterator(), false) : Stream.of(node));
        }
        return found.filter(JsonNode::isObject).toList();
    }

    static Trace read(InputLines lines) {
        Setup setup = setup(lines);
        TraceBuilder builder = new TraceBuilder();
        Map<String, List<Request>> requests = new HashMap<>();
        boolean anyJob = false;
        boolean anyRun = false;
        boolean anyUser = false;
        while (lines.hasNext()) {
            String line = lines.next();
            if (!line.isBlank()) {
                HistoryFormat.Entry entry = parse(lines, line, HistoryFormat.Entry.class);
                require(lines, entry.id() != 0 || line.contains("\"id\""), "id; give each job its own number");
                require(lines, entry.submit() != 0 || line.contains("\"submit\""), "submit; give the time in seconds");
                require(lines, entry.request() != null, "request; give one such as /host=1/gpu=2,walltime=2:0:0");
                anyJob = true;
                anyRun |= entry.run() != 0 || line.contains("\"run\"");
                anyUser |= entry.user() != null;
                job(lines, entry, requests, builder);
            }
        }
        // A job that never started has no run, so the key is missed only if no job has it.
        if (anyJob && !anyRun) {
            builder.lack(new Omissions.Column("run", "no job counts as started", "give each the seconds that it ran"));
        }
        if (anyJob && !anyUser) {
            builder.lack(new Omissions.Column(
                    "user", "all jobs count as one user's", "give each its user, as oarhistory does"));
        }
        return builder.trace(lines, Optional.of(setup), OptionalInt.empty(), OptionalLong.of(0), List.of());
    }

    private static void require(InputLines lines, boolean present, String keyAndRemedy) {
        if (!present) {
            throw lines.refusal("there is no " + keyAndRemedy);
        }
    }

    private static void job(
            InputLines lines, HistoryFormat.Entry entry, Map<String, List<Request>> requests, TraceBuilder builder) {
        check(lines, "id", entry.id(), 1, Long.MAX_VALUE);
        check(lines, "submit", entry.submit(), 0, TraceBuilder.LATEST_TIME);
        check(lines, "start", entry.start(), 0, TraceBuilder.LATEST_TIME);
        check(lines, "run", entry.run(), 0, TraceBuilder.LATEST_TIME);
        check(lines, "not_before", entry.notBefore(), 0, TraceBuilder.LATEST_TIME);
        List<Request> request = requests.computeIfAbsent(entry.request(), text -> request(lines, text));
        if (entry.run() == 0) {
            builder.drop("never started");
        } else if (entry.inner()) {
            builder.drop("ran within another job, which stands for it");
        } else {
            builder.keep(entry.submission(request));
        }
    }

    private static void check(InputLines lines, String key, long value, long least, long most) {
        if (value < least || value > most) {
            throw lines.refusal(key + " is " + value + "; give a whole number from " + least + " to " + most);
        }
    }

    private static List<Request> request(InputLines lines, String text) {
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

    private static <T> T parse(InputLines lines, String line, Class<T> type) {
        try {
            T value = Parser.READER.forType(type).readValue(line);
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
