package dev.oarlock.agent.run;

import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * What was free on a disk at one moment, and what each job's {@code TMPDIR} held.
 *
 * @param <J> a job
 */
record DiskSurvey<J>(long free, Map<J, Long> held) {
    /** Measuring the folders is slow, so it is done only each time that a quarter of what was free has gone. */
    boolean isOutdated(long freeNow) {
        return freeNow < free && freeNow <= free * 3 / 4;
    }

    /**
     * The job that took at least half of what has gone since an earlier survey, and now holds more than is left. One that
     * merely holds much, such as a data set that it staged long ago, is not filling the disk.
     */
    Optional<J> fillerSince(DiskSurvey<J> earlier) {
        ToLongFunction<Map.Entry<J, Long>> growth = job -> job.getValue() - earlier.held.getOrDefault(job.getKey(), 0L);
        return held.entrySet().stream()
                .max(Comparator.comparingLong(growth))
                .filter(job -> growth.applyAsLong(job) * 2 >= earlier.free - free && job.getValue() > free)
                .map(Map.Entry::getKey);
    }
}
