package dev.oarlock.server.api;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Tally;
import dev.oarlock.server.admission.Application;
import dev.oarlock.server.controller.View;
import dev.oarlock.server.state.Demand;
import dev.oarlock.server.state.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells whoever submits a job that it will wait until an administrator acts. */
final class Prospects {
    private Prospects() {}

    static Optional<String> warning(Application job, Demand demand, View view, Planner planner) {
        Rules rules = view.state().rules();
        if (!rules.queue(job.queue()).enabled()) {
            return Optional.of("the queue " + job.queue() + " is disabled, so its jobs wait until it is enabled");
        }
        List<Quota> covering = rules.quotas().stream()
                .filter(quota -> quota.covers(
                        job.user(), job.project(), job.queue(), job.types().besteffort()))
                .toList();
        if (covering.isEmpty() || job.types().inner().isPresent() || demand.isReservation()) {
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
        return broken.size() < demand.planned().size()
                ? Optional.empty()
                : Optional.of("the job alone is over the quota for "
                        + broken.get(0).text() + ", and waits until that is raised; ask for less with oaralter");
    }

    private static boolean exceeds(Tally used, Quota quota, List<Quota> covering) {
        return Stream.of(Quota.Measure.values()).anyMatch(measure -> {
            long limit = quota.limitAmong(covering, measure);
            return limit != Quota.NONE && used.in(measure) > limit;
        });
    }
}
