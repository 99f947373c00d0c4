package dev.oarlock.server.web;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.controller.Commit;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.JobRecord;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** What has happened since the server started. The controller's thread adds to it after each commit. */
final class Activity implements Consumer<Commit> {
    final LongAdder started = new LongAdder();
    final LongAdder waitedSeconds = new LongAdder();
    final Map<Ending.Cause, LongAdder> ended = new EnumMap<>(Ending.Cause.class);

    Activity() {
        for (Ending.Cause cause : Ending.Cause.values()) {
            ended.put(cause, new LongAdder());
        }
    }

    @Override
    public void accept(Commit commit) {
        for (Event event : commit.rows().events()) {
            JobState state = commit.rows().isImported(event.job()) ? null : event.state();
            if (state == JobState.TO_LAUNCH) {
                commit.rows().job(event.job()).ifPresent(job -> {
                    started.increment();
                    waitedSeconds.add(Math.max(
                            0,
                            event.time()
                                    - Math.max(job.submitTime(), job.demand().reservedStart())));
                });
            } else if (state != null && state.isEnded()) {
                commit.rows()
                        .job(event.job())
                        .map(JobRecord::ending)
                        .map(ending -> ended.get(ending.cause()))
                        .ifPresent(LongAdder::increment);
            }
        }
    }
}
