package dev.oarlock.server.state;

import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.JobProgram;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * An admitted request, as it is stored. The jobs of an array share one, and it never changes: an amended job gets a new one.
 *
 * @param id given out when it is stored, like {@code firstJob}
 * @param firstJob the id of the first job that was submitted with it
 * @param arraySize how many jobs were submitted with it, or null for a job that is no array
 * @param commandLine the submission as it was typed, which only its owner may see
 * @param key lets a repeated submission find the first
 */
@RecordBuilder
public record JobSpec(
        long id,
        String user,
        @Nullable String name,
        String project,
        JobDemand demand,
        JobProgram program,
        long firstJob,
        @Nullable Integer arraySize,
        String commandLine,
        @Nullable String key)
        implements JobSpecBuilder.With {

    public JobSpec {
        name = Absence.unlessEmpty(name);
        arraySize = Absence.unlessZero(arraySize);
    }

    /** The key stays with the first spec, by which a retry is answered. */
    public JobSpec amended(long newId, JobDemand changed) {
        return with().id(newId).demand(changed).key(null).build();
    }

    public boolean isArray() {
        return arraySize != null;
    }

    public int jobCount() {
        return arraySize == null ? 1 : arraySize;
    }
}
