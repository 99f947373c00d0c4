package dev.oarlock.server.store.accounting;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.store.RecordTable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** The jobs that ended with an event after one id, and up to another. */
record EndedJobs(Set<Long> jobs, long after, long through) {
    private static final RecordTable<Event> EVENTS = RecordTable.of("job_event", Event.class);

    /** Of one job's runs. A job can be requeued after its end, and each run then counts at the first end that follows it. */
    List<EndedRun> notYetCounted(Handle handle, List<EndedRun> runs) {
        if (runs.size() == 1) {
            return runs;
        }
        long job = runs.get(0).jobId();
        int launches = 0;
        int counted = 0;
        int due = 0;
        for (Event event :
                EVENTS.where(handle, "job_id = ? AND id <= ? AND state IS NOT NULL ORDER BY id", job, through)) {
            launches += event.state() == JobState.TO_LAUNCH ? 1 : 0;
            if (Objects.requireNonNull(event.state()).isEnded()) {
                counted = event.id() <= after ? launches : counted;
                due = launches;
            }
        }
        List<String> wanted =
                handle
                        .select("SELECT uuid FROM run WHERE job_id = ? ORDER BY id", job)
                        .mapTo(String.class)
                        .list()
                        .stream()
                        .limit(due)
                        .skip(counted)
                        .toList();
        return runs.stream()
                .filter(run -> wanted.contains(run.runUuid().toString()))
                .toList();
    }
}
