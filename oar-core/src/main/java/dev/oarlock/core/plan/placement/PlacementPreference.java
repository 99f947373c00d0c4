package dev.oarlock.core.plan.placement;

import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.workload.Job;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that steers where jobs start, under every policy. Each preference wraps the next: it asks that one for
 * offers, with other host scores if it likes, and may then move the booking or advise a wait. One serves one plan.
 */
public interface PlacementPreference {
    /** A place for a job now and, if the job had better let it pass, what to wait for instead. */
    record Offer(Booking booking, Cycle.@Nullable Wait waitInstead) {}

    /**
     * Where a job should start now, or null if it cannot.
     *
     * @param placement the policy's own scores for the hosts
     * @param rivals the cohorts that could take the place if this job lets it pass
     */
    @Nullable
    Offer offer(Candidate candidate, Job job, Preference placement, List<Candidate> rivals);

    /** Every preference, around the plan's plain offer. */
    static PlacementPreference all(PlanContext context) {
        PlacementPreference plain = (candidate, job, placement, rivals) -> {
            Booking booking = context.offer(candidate, job, placement);
            return booking == null ? null : new Offer(booking, null);
        };
        return new GpuBalance(context, new DataLocality(context, plain));
    }
}
