package dev.oarlock.server.service;

import dev.oarlock.server.results.ArrayCounts;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.TextSearch;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.SearchTerms;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One user's jobs as they think of them: a line for each job or array, the latest first. */
public final class OwnWork {
    private final JobQueries jobs;
    private final Database database;

    /**
     * A job or an array.
     *
     * @param job of an array, the one that matters most now: the next to start, or else one that runs, or else the first that failed
     * @param counts null for a job that is in no array
     * @param retryable whether it, or some job of the array, is {@linkplain JobView#isRetryable so}
     */
    public record WorkLine(JobView job, @Nullable ArrayCounts counts, boolean retryable) {}

    /** Whether there are more is known apart, since submissions to one array make one line. */
    public record WorkPage(List<WorkLine> lines, boolean hasMore) {}

    OwnWork(JobQueries jobs, Database database) {
        this.jobs = jobs;
        this.database = database;
    }

    public WorkPage of(String user, SearchTerms search, boolean withFailures, long offset, int limit) {
        List<Long> found =
                new TextSearch(database, search.words()).submissionsOf(user, withFailures, offset, limit + 1);
        Map<Long, JobView> lastOfEach = new TreeMap<>(Comparator.reverseOrder());
        jobs.find(found.stream().limit(limit).toList()).forEach(job -> lastOfEach.put(job.arrayId(), job));
        Map<Long, JobView> unfinished = new HashMap<>();
        jobs.inTurn(job -> lastOfEach.containsKey(job.arrayId()))
                .forEach(job -> unfinished.merge(
                        job.arrayId(),
                        job,
                        (first, later) -> first.hasStarted() && !later.hasStarted() ? later : first));
        return new WorkPage(
                lastOfEach.values().stream()
                        .map(job -> line(job, unfinished.get(job.arrayId())))
                        .toList(),
                found.size() > limit);
    }

    private WorkLine line(JobView first, @Nullable JobView unfinished) {
        JobHistory history = new JobHistory(database);
        if (!first.isInArray()) {
            JobView latest = !first.isReplaced()
                    ? first
                    : history.member(first.arrayId(), first.arrayIndex()).stream()
                            .max(Comparator.comparingLong(JobRecord::id))
                            .map(jobs::view)
                            .orElse(first);
            return new WorkLine(Objects.requireNonNullElse(unfinished, latest), null, latest.isRetryable());
        }
        long array = first.arrayId();
        ArrayCounts counts = jobs.countsOf(array);
        Optional<JobView> failure = counts.failed() == 0
                ? Optional.empty()
                : history.firstOwnFailure(array)
                        .or(() -> history.firstFailure(array))
                        .map(jobs::view);
        return new WorkLine(
                unfinished != null ? unfinished : failure.orElse(first),
                counts,
                failure.filter(JobView::isRetryable).isPresent());
    }
}
