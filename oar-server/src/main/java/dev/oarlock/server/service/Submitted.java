package dev.oarlock.server.service;

import dev.oarlock.server.state.JobSpec;
import java.util.stream.LongStream;

/**
 * The ids of what was stored, which follow one another.
 *
 * @param firstJob also the array's id
 */
public record Submitted(long firstJob, int count, boolean array) {
    static Submitted of(JobSpec spec) {
        return new Submitted(spec.firstJob(), spec.jobCount(), spec.isArray());
    }

    public LongStream ids() {
        return LongStream.range(firstJob, firstJob + count);
    }
}
