package dev.oarlock.server.service;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.JobRecord;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Counts the jobs that have started and ended since the server started, for its metrics. */
public final class JobCounters {
    private final LongAdder started = new LongAdder();
    private final LongAdder waitedSeconds = new LongAdder();
    private final Map<String, Long> ended = new ConcurrentHashMap<>();

    JobCounters(Controller controller) {
        Stream.of(Ending.Cause.values()).forEach(cause -> ended.put(cause.name(), 0L));
        controller.onCommit(commit -> count(commit.rows()));
    }

    private void count(ChangedRows rows) {
        for (Event event : rows.events()) {
            if (event.state() != null && !rows.isImported(event.job())) {
                rows.job(event.job()).ifPresent(job -> count(event, job));
            }
        }
    }

    private void count(Event event, JobRecord job) {
        JobState entered = Objects.requireNonNull(event.state());
        Ending ending = job.ending();
        if (entered == JobState.TO_LAUNCH) {
            long eligible =
                    Math.max(job.submitTime(), Absence.orZero(job.demand().reservedFor()));
            started.increment();
            waitedSeconds.add(Math.max(0, event.time() - eligible));
        } else if (entered.isEnded() && ending != null) {
            ended.merge(ending.cause().name(), 1L, Long::sum);
        }
    }

    public long started() {
        return started.sum();
    }

    /** How long the jobs that started had waited, in all. */
    public long waitedSeconds() {
        return waitedSeconds.sum();
    }

    /** By the name of the cause. */
    public Map<String, Long> ended() {
        return Map.copyOf(ended);
    }
}
