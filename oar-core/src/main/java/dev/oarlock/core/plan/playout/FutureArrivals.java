package dev.oarlock.core.plan.playout;

import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.RecentJobs;
import dev.oarlock.core.workload.Sharing;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that are yet to be submitted, and may overtake those that wait. They are guessed by repeating the last days'
 * submissions, each at its time of day.
 */
final class FutureArrivals {
    private static final long DAY = 86_400;
    private static final int MOST_PERIODS = 14;

    /** A huge array is not repeated whole, since queueing it in every play would cost more than all the cycles. */
    private static final int MOST_IN_A_PERIOD = RecentJobs.KEPT;

    /** Arrivals stop after so many periods, so that a play ends even if a job never starts. */
    private static final int PERIODS_PLAYED = 60;

    /** A day, unless the site is so busy that less than a day is remembered. */
    private final long period;

    /** What came in each period before now, the latest period first, and each in order. */
    private final List<List<Job>> past = new ArrayList<>();

    private final long lastId;

    FutureArrivals(Snapshot snapshot, long now) {
        List<RecentJobs.Ended> ended = snapshot.hints().recentJobs().all();
        long remembered = ended.isEmpty() ? 0 : now - ended.get(0).end();
        period = ended.size() < RecentJobs.KEPT ? DAY : Math.max(1, Math.min(DAY, remembered));
        while (past.size() < Math.min(MOST_PERIODS, remembered / period)) {
            past.add(new ArrayList<>());
        }
        List<Job> known = new ArrayList<>();
        ended.forEach(run -> known.add(run.job()));
        snapshot.holdings().jobs().forEach(running -> known.add(running.job()));
        snapshot.reservations().values().forEach(reserved -> known.add(reserved.job()));
        known.addAll(snapshot.backlog().jobs());
        lastId = known.stream().mapToLong(Job::id).max().orElse(0);
        for (Job job : known) {
            long ago = Math.floorDiv(now - job.submitTime(), period);
            if (ago >= 0 && ago < past.size() && past.get((int) ago).size() < MOST_IN_A_PERIOD && competes(job)) {
                past.get((int) ago).add(job);
            }
        }
        past.forEach(jobs -> jobs.sort(Comparator.comparingLong(Job::submitTime)));
    }

    /** Whether a plain copy of the job would take as much from others as it did. */
    private static boolean competes(Job job) {
        return !job.held()
                && !job.bestEffort()
                && job.arrayCap() == 0
                && job.sharing().equals(Sharing.NONE);
    }

    /** The arrivals of one play, in order. Each play begins with another of the past periods. */
    final class Cursor {
        final int play;
        private int ahead;
        private int index;
        private long id = lastId;

        Cursor(int play) {
            this.play = play;
        }

        /** Null once there are no more. */
        @Nullable
        Job next() {
            for (; !past.isEmpty() && ahead < PERIODS_PLAYED; ahead++, index = 0) {
                int ago = Math.floorMod(play - ahead, past.size());
                if (index < past.get(ago).size()) {
                    Job job = past.get(ago).get(index++);
                    long submitTime = job.submitTime() + (ago + 1 + ahead) * period;
                    return Job.builder(++id, job.user(), submitTime, job.alternatives())
                            .project(job.project())
                            .queue(job.queue())
                            .build();
                }
            }
            return null;
        }
    }
}
