package dev.oarlock.sim.report;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.replay.UserOutcome;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.Study;
import dev.oarlock.sim.trace.Omissions;
import dev.oarlock.sim.trace.Trace;
import java.io.IOException;
import java.io.Writer;
import java.util.Map;
import java.util.OptionalDouble;

/** A study as one JSON object. It is written as a stream, since an object mapper takes longer to start than most replays to run. */
public final class JsonReport {

    private JsonReport() {}

    /** The figures of the study's one replay, beside the facts of its input. */
    public static void writeOne(Study study, Writer out) throws IOException {
        try (JsonGenerator json = generator(out)) {
            json.writeStartObject();
            result(study, study.results().get(0), json);
            input(study, json);
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    /** The facts of the input, and the figures of each replay under {@code results}. */
    public static void writeAll(Study study, Writer out) throws IOException {
        try (JsonGenerator json = generator(out)) {
            json.writeStartObject();
            input(study, json);
            json.writeArrayFieldStart("results");
            for (ReplayResult result : study.results()) {
                json.writeStartObject();
                result(study, result, json);
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    private static JsonGenerator generator(Writer out) throws IOException {
        return Json.factory()
                .createGenerator(out)
                .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN.mappedFeature())
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET.mappedFeature())
                .useDefaultPrettyPrinter();
    }

    private static void result(Study study, ReplayResult result, JsonGenerator json) throws IOException {
        json.writeStringField("policy", result.variant().choice().policy());
        json.writeStringField("placement", result.variant().choice().placement());
        json.writeStringField("what_if", result.variant().change());
        for (ReplayFigure figure : ReplayFigure.of(study)) {
            json.writeNumberField(figure.key(), figure.value(result));
        }
        Amounts capacity = result.schedule().cluster().capacity();
        json.writeNumberField("processors", capacity.cores());
        json.writeNumberField("gpus", (long) capacity.gpus());
        json.writeArrayFieldStart("per_user");
        for (UserOutcome user : result.users()) {
            json.writeStartObject();
            json.writeStringField("user", user.user());
            for (UserFigure figure : UserFigure.ALL) {
                json.writeNumberField(figure.key(), figure.value(user));
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void input(Study study, JsonGenerator json) throws IOException {
        ReplayInput input = study.input();
        Trace trace = input.trace();
        json.writeStringField("batch", stem(trace.origin().name()));
        json.writeStringField("nodes", stem(input.cluster()));
        json.writeStringField("sha256", trace.origin().sha256());
        json.writeNumberField("seed", study.runner().seed());
        json.writeNumberField("data_lines", trace.origin().records());
        json.writeNumberField("jobs_kept_in_whole_file", trace.jobs().size());
        json.writeNumberField("jobs_simulated", input.jobs().size());
        String last = input.jobs().get(input.jobs().size() - 1).name();
        json.writeObjectField("last_job_id", last.matches("\\d{1,18}") ? Long.valueOf(last) : last);
        OptionalDouble recorded = input.recordedMeanWait();
        if (recorded.isPresent()) {
            json.writeNumberField(
                    "recorded_mean_wait", ReplayFigure.rounded(recorded.getAsDouble(), ReplayFigure.Unit.MEAN_SECONDS));
        }
        counts("dropped", trace.dropped(), json);
        counts("adjusted", trace.adjusted(), json);
        omissions("left_out_of_jobs", trace.origin().omissions(), json);
        omissions("left_out_of_nodes", input.nodeOmissions(), json);
    }

    private static void omissions(String key, Omissions omissions, JsonGenerator json) throws IOException {
        json.writeObjectFieldStart(key);
        counts("resources", omissions.resources(), json);
        json.writeArrayFieldStart("missing_columns");
        for (Omissions.Column column : omissions.columns()) {
            json.writeString(column.name());
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void counts(String key, Map<String, Long> counts, JsonGenerator json) throws IOException {
        json.writeObjectFieldStart(key);
        for (Map.Entry<String, Long> count : counts.entrySet()) {
            json.writeNumberField(count.getKey(), count.getValue());
        }
        json.writeEndObject();
    }

    private static String stem(String path) {
        return StudyNotes.fileName(path).replaceFirst("(\\.(csv|swf|jsonl|txt))?(\\.gz)?$", "");
    }
}
