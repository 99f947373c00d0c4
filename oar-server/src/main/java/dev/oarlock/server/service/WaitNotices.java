package dev.oarlock.server.service;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Tally;
import dev.oarlock.server.admission.Application;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells whoever submits a job that it will wait until somebody acts. */
final class WaitNotices {
    private WaitNotices() {}

    static Optional<String> warning(Application job, JobDemand demand, CommittedState view, Planner planner, long now) {
        Rules rules = view.state().rules();
        if (!rules.queue(job.queue()).enabled()) {
            return Optional.of("the queue " + job.queue() + " is disabled, so its jobs wait until it is enabled");
        }
        if (job.types().inner().isPresent()) {
            return view.state()
                    .jobs()
                    .get(job.types().inner().getAsLong())
                    .filter(container -> container.types().container() && !demand.isReservation())
                    .flatMap(container -> outgrows(demand, container, view, planner, now));
        }
        return brokenQuota(job.user(), job.project(), demand, view, planner)
                .map(quota -> "the job alone is over the quota for " + quota.text()
                        + ", and waits until that is raised; ask for less with oaralter");
    }

    /** One that the job is over by itself, in each of its alternatives. */
    static Optional<Quota> brokenQuota(
            String user, String project, JobDemand demand, CommittedState view, Planner planner) {
        List<Quota> covering = view.state().rules().quotas().stream()
                .filter(quota -> quota.covers(
                        user, project, demand.queue(), demand.types().besteffort()))
                .toList();
        if (covering.isEmpty() || demand.isReservation()) {
            return Optional.empty();
        }
        List<Quota> broken = new ArrayList<>();
        for (Request request : demand.planned()) {
            Tally alone = Tally.of(planner.least(view.snapshot(), request), 0, request.walltime());
            covering.stream()
                    .filter(quota -> exceeds(alone, quota, covering))
                    .findFirst()
                    .ifPresent(broken::add);
        }
        return broken.size() < demand.planned().size() ? Optional.empty() : Optional.of(broken.get(0));
    }

    /** It is no refusal, since a container can be given more time, and can move. */
    private static Optional<String> outgrows(
            JobDemand demand, JobRecord container, CommittedState view, Planner planner, long now) {
        Run run = container.run();
        JobRecord.ReservedPlace booking = container.booking();
        long left = run != null
                ? Math.max(0, run.timing().end() - now)
                : container.demand().alternatives().stream()
                        .mapToLong(Request::walltime)
                        .max()
                        .orElse(0);
        if (demand.shortestWalltime() > left) {
            return Optional.of("the job's walltime is " + Walltime.text(demand.shortestWalltime())
                    + ", and its container has only " + Walltime.text(left)
                    + " left, so it cannot start; ask for less with oaralter");
        }
        Allocation held = run != null ? run.allocation() : booking != null ? booking.allocation() : null;
        return held == null
                        || demand.planned().stream()
                                .anyMatch(request -> planner.fitsWithin(view.snapshot(), request, held))
                ? Optional.empty()
                : Optional.of(
                        "the job does not fit the resources of its container, so it cannot start; ask for less with oaralter");
    }

    private static boolean exceeds(Tally used, Quota quota, List<Quota> covering) {
        return Stream.of(Quota.Measure.values()).anyMatch(measure -> {
            long limit = quota.limitAmong(covering, measure);
            return limit != Quota.NONE && used.in(measure) > limit;
        });
    }
}
