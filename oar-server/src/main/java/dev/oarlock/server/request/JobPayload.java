package dev.oarlock.server.request;

import dev.oarlock.core.agent.KeptScript;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * The part of a submission that only its owner may see. It can be large, so it stays in the database until it is needed.
 *
 * @param commandLine the submission as it was typed
 * @param variables exported by the submitter
 * @param key lets a repeated submission find the first
 */
@RecordBuilder
public record JobPayload(
        String commandLine,
        Map<String, String> variables,
        @Nullable KeptScript script,
        @ColumnName("submission_key") @Nullable String key)
        implements JobPayloadBuilder.With {
    public JobPayload {
        variables = Collections.unmodifiableMap(new TreeMap<>(variables));
    }

    /** For a job of which nothing else is known. */
    public static JobPayload typed(String commandLine) {
        return new JobPayload(commandLine, Map.of(), null, null);
    }

    /** Roughly, since it counts characters. */
    public long bytes() {
        return commandLine.length()
                + (script == null ? 0 : script.packed().length())
                + variables.entrySet().stream()
                        .mapToLong(variable ->
                                variable.getKey().length() + variable.getValue().length())
                        .sum();
    }
}
