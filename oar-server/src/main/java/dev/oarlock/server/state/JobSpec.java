package dev.oarlock.server.state;

import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.ArrayIndices;
import dev.oarlock.server.request.JobProgram;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * An admitted request, as it is stored. The jobs of an array share one, and it never changes: an amended job gets a new one.
 *
 * @param id given out when it is stored, like {@code firstJob}
 * @param firstJob the id of the first job that was submitted with it
 * @param arraySize how many jobs were submitted with it, or null for a job that is no array
 * @param arrayIndices null if they count from 1
 * @param amends the spec as it was submitted, if this one is an amendment
 * @param payloadBytes the size of its {@link JobPayload}
 * @param unreadable true for a stand-in, which takes the place of a stored spec that cannot be read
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
        @Nullable ArrayIndices arrayIndices,
        @Nullable Long amends,
        long payloadBytes,
        boolean unreadable)
        implements JobSpecBuilder.With {

    public JobSpec {
        name = Absence.unlessEmpty(name);
        arraySize = Absence.unlessZero(arraySize);
    }

    /** It shares this one's payload. */
    public JobSpec amended(long newId, JobDemand changed) {
        return with().id(newId).demand(changed).amends(payloadId()).build();
    }

    public long payloadId() {
        return amends == null ? id : amends;
    }

    public boolean isArray() {
        return arraySize != null;
    }

    public int jobCount() {
        return arraySize == null ? 1 : arraySize;
    }

    /** Of the job at this place among those submitted with it, from 0. */
    public int indexAt(int place) {
        return arrayIndices == null ? place + 1 : arrayIndices.at(place);
    }
}
