package dev.oarlock.core.plan;

import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a forecast keeps of its plan: every booking, and the order of the jobs that got none. */
final class ForecastLog {
    private final Map<Long, Booking> bookings = new HashMap<>();
    private final List<Deferred> deferred = new ArrayList<>();
    private final Map<Long, Reason> limits = new HashMap<>();
    private final Set<String> fairQueues = new HashSet<>();
    private final long watched;
    private final Watcher watcher;

    /**
     * A job for which its policy set nothing aside.
     *
     * @param after the job that it may not overtake, or 0
     */
    record Deferred(Candidate candidate, Job job, long after) {}

    /** Sees the plan as one job finds it. */
    @FunctionalInterface
    interface Watcher {
        void see(PlanContext context, long from);
    }

    ForecastLog(long watched, Watcher watcher) {
        this.watched = watched;
        this.watcher = watcher;
    }

    void aboutToBook(PlanContext context, Job job, long from) {
        if (job.id() == watched) {
            watcher.see(context, from);
        }
    }

    /** Whether the one job that was asked about has its booking. */
    boolean isAnswered() {
        return watched != 0 && bookings.containsKey(watched);
    }

    void booked(Booking booking) {
        bookings.put(booking.job().id(), booking);
    }

    @Nullable
    Booking booking(long job) {
        return bookings.get(job);
    }

    Collection<Booking> bookings() {
        return bookings.values();
    }

    void defer(Candidate candidate, Job job, long after) {
        deferred.add(new Deferred(candidate, job, after));
    }

    /** A job that keeps its place in a quota is planned before those that it holds up. */
    void limited(Candidate candidate, Job job, Reason limit, boolean keepsPlace) {
        limits.put(candidate.sample().id(), limit);
        if (keepsPlace) {
            defer(candidate, job, 0);
        }
    }

    /** The quota or cap at which its policy found a cohort, or null. */
    @Nullable
    Reason limit(Cohort cohort) {
        return limits.get(cohort.first().id());
    }

    void orderedByShares(String queue) {
        fairQueues.add(queue);
    }

    boolean usesShares(String queue) {
        return fairQueues.contains(queue);
    }

    /** In the order of their policies. */
    List<Deferred> deferred() {
        return deferred;
    }
}
