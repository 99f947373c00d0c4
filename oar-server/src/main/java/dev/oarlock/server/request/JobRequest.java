package dev.oarlock.server.request;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A job or an array as a user asks for it, through any command or route. A recurrence stores one as JSON, so its fields
 * keep their names, and a new one must be readable from JSON that lacks it.
 *
 * @param project null for the default, like the queue
 * @param alternatives as parsed, with names unbound
 * @param types as typed
 * @param singleton it also waits for the user's unfinished jobs of the same name
 * @param untimed with no walltime it gets the longest that is allowed, and not the site's default
 * @param reservedFor the start of an advance reservation
 * @param variables exported by the submitter
 * @param script null if the job runs whatever its command then finds
 * @param commandLine the submission as it was typed
 * @param key the same for a retry of the same submission
 */
@RecordBuilder
public record JobRequest(
        JobProgram program,
        @Nullable String name,
        @Nullable String project,
        @Nullable String queue,

        @JsonSerialize(contentConverter = RequestJson.WriteAlternative.class)
        @JsonDeserialize(contentConverter = RequestJson.ReadAlternative.class)
        List<Request> alternatives,

        @JsonSerialize(converter = RequestJson.WriteFilter.class)
        @JsonDeserialize(converter = RequestJson.ReadFilter.class)
        Filter filter,

        List<String> types,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<Dependency> dependencies,
        boolean singleton,
        boolean untimed,
        JobArray array,
        boolean held,
        @Nullable Long reservedFor,
        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> variables,
        @Nullable KeptScript script,
        String commandLine,
        @Nullable String key)
        implements JobRequestBuilder.With {

    static final Request DEFAULT_RESOURCES = new Request(List.of(), Request.NO_WALLTIME);

    public JobRequest {
        name = Absence.unlessEmpty(name);
        project = Absence.unlessEmpty(project);
        queue = Absence.unlessEmpty(queue);
        key = Absence.unlessEmpty(key);
        alternatives = List.copyOf(alternatives);
        types = List.copyOf(types);
        dependencies = List.copyOf(dependencies);
        variables = Collections.unmodifiableMap(new TreeMap<>(variables));
    }

    /** Everything else has its default. */
    public static JobRequestBuilder of(JobProgram program) {
        return JobRequestBuilder.builder()
                .program(program)
                .alternatives(List.of(DEFAULT_RESOURCES))
                .filter(Filter.ALWAYS)
                .types(List.of())
                .dependencies(List.of())
                .array(JobArray.NONE)
                .variables(Map.of())
                .commandLine("");
    }

    public boolean waitsForOthers() {
        return singleton || !dependencies.isEmpty();
    }

    public JobPayload payload() {
        return new JobPayload(commandLine, variables, script, key);
    }
}
