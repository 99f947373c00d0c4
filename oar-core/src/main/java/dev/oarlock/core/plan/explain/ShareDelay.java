package dev.oarlock.core.plan.explain;

import dev.oarlock.core.plan.context.ForecastLog;
import dev.oarlock.core.plan.fairness.RecentUse;
import dev.oarlock.core.plan.fairness.ShareBound;
import dev.oarlock.core.plan.fairness.UsedShares;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The part of an explanation that says how fair share holds a job back, because of its owner's recent use.
 *
 * @param overtakers the later jobs of lighter users that are planned before it
 * @param overdueAt when the starvation guard puts it first, if that is certain
 */
public record ShareDelay(
        Account owner, RecentUse recentUse, FairShare settings, List<Long> overtakers, OptionalLong overdueAt) {

    /** Empty unless the job's policy looks at shares, and the forecast has it overtaken by a lighter user. */
    static Optional<ShareDelay> of(Job job, Reason.Kind reason, Snapshot snapshot, long now, ForecastLog log) {
        if (!log.usesShares(job.queue()) || (reason != Reason.Kind.RESOURCES && reason != Reason.Kind.PRIORITY)) {
            return Optional.empty();
        }
        UsedShares shares = new UsedShares(snapshot, now);
        Booking own = log.booking(job.id());
        List<Long> overtakers = log.bookings().stream()
                .filter(booking -> own == null || booking.start() <= own.start())
                .map(Booking::job)
                .filter(other -> isRival(other, job) && other.id() > job.id())
                .filter(other -> ShareBound.EQUAL * shares.of(other) < shares.of(job))
                .map(Job::id)
                .sorted()
                .toList();
        if (overtakers.isEmpty()) {
            return Optional.empty();
        }
        FairShare settings = snapshot.site().fairShareAt(now);
        boolean oldest = snapshot.backlog().cohorts().stream()
                .map(Cohort::first)
                .noneMatch(other -> isRival(other, job) && other.user().equals(job.user()) && other.id() < job.id());
        long overdueAt = snapshot.hints().longWaits().agesFrom(job) + settings.ageing();
        boolean yields = shares.wasRelievedLately(job);
        return Optional.of(new ShareDelay(
                job.account(),
                shares.recentUse(),
                settings,
                overtakers,
                oldest && overdueAt > now && !yields ? OptionalLong.of(overdueAt) : OptionalLong.empty()));
    }

    private static boolean isRival(Job other, Job job) {
        return other.queue().equals(job.queue()) && other.bestEffort() == job.bestEffort();
    }
}
