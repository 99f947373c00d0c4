package dev.oarlock.core.plan.context;

import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The mode of a forecast, and its record: every booking, and the order of the jobs that got none. */
public final class ForecastLog implements PlanMode {
    private final Map<Long, Booking> bookings = new HashMap<>();
    private final List<Deferred> deferred = new ArrayList<>();
    private final Map<Long, Reason> limits = new HashMap<>();
    private final Set<String> fairQueues = new HashSet<>();
    private final @Nullable JobWatcher watcher;

    /**
     * A job for which its policy set nothing aside.
     *
     * @param after the job that it may not overtake, if there is one
     */
    public record Deferred(
            Candidate candidate, Job job, @Nullable Job after) {}

    /** Is shown the plan as one job finds it, and the time from which that job is about to be planned. */
    public record JobWatcher(long job, ObjLongConsumer<PlanContext> viewer) {}

    /** With a watcher, the forecast ends at the watched job. */
    public ForecastLog(@Nullable JobWatcher watcher) {
        this.watcher = watcher;
    }

    @Override
    public void aboutToBook(PlanContext context, Job job, long from) {
        if (watcher != null && job.id() == watcher.job) {
            watcher.viewer.accept(context, from);
        }
    }

    /** Whether the one job that was asked about has its booking. */
    public boolean isAnswered() {
        return watcher != null && bookings.containsKey(watcher.job);
    }

    @Override
    public void booked(Booking booking) {
        bookings.put(booking.job().id(), booking);
    }

    public @Nullable Booking booking(long job) {
        return bookings.get(job);
    }

    public Collection<Booking> bookings() {
        return bookings.values();
    }

    public void defer(Candidate candidate, Job job, @Nullable Job after) {
        deferred.add(new Deferred(candidate, job, after));
    }

    /** A job that keeps its place in a quota is planned before those that it holds up. */
    public void limited(Candidate candidate, Job job, Reason limit, boolean keepsPlace) {
        limits.put(candidate.sample().id(), limit);
        if (keepsPlace) {
            defer(candidate, job, null);
        }
    }

    /** The quota or cap at which its policy found a cohort, or null. */
    public @Nullable Reason limit(Cohort cohort) {
        return limits.get(cohort.first().id());
    }

    public void orderedByShares(String queue) {
        fairQueues.add(queue);
    }

    public boolean usesShares(String queue) {
        return fairQueues.contains(queue);
    }

    /** In the order of their policies. */
    public List<Deferred> deferred() {
        return deferred;
    }
}
