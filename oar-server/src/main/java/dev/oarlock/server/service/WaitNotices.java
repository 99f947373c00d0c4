package dev.oarlock.server.service;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.shape.HostFilters;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Tally;
import dev.oarlock.server.admission.Application;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells whoever submits a job that it will wait until somebody acts. */
final class WaitNotices {
    /** The part of a budget below which its users are warned. */
    private static final double LOW_BALANCE = 0.2;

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
        List<Quota> covering = view.snapshot()
                .site()
                .quotasOf(new Tally.Owner(
                        user, project, demand.queue(), demand.types().besteffort()));
        if (covering.isEmpty() || demand.isReservation()) {
            return Optional.empty();
        }
        List<Quota> broken = new ArrayList<>();
        for (Request request : demand.planned()) {
            Tally alone = Tally.of(planner.least(view.snapshot(), request), 0, request.walltime());
            covering.stream()
                    .filter(quota -> exceeds(alone, quota, covering)
                            && !planner.fitsOwnNodes(view.snapshot(), project, request)
                            && needsModel(request, quota, project, view, planner))
                    .findFirst()
                    .ifPresent(broken::add);
        }
        return broken.size() < demand.planned().size() ? Optional.empty() : Optional.of(broken.get(0));
    }

    private static boolean needsModel(
            Request request, Quota quota, String project, CommittedState view, Planner planner) {
        String model = quota.gpuModel();
        return model == null
                || (planner.least(view.snapshot(), request).gpuThousandths() > 0
                        && !planner.isOpenTo(view.snapshot(), project, request.where(HostFilters.withoutModel(model))));
    }

    /** One for each budget of the job's that does not cover it, or that it could nearly use up. */
    static List<String> aboutBudgets(JobSpec spec, CommittedState view, Planner planner, long now) {
        JobDemand demand = spec.demand();
        Request request = demand.planned().get(0);
        if (view.snapshot().site().entitlements().budgets().isEmpty()
                || demand.types().besteffort()
                || demand.types().inner().isPresent()
                || planner.fitsOwnNodes(view.snapshot(), spec.project(), request)) {
            return List.of();
        }
        double gpus = planner.least(view.snapshot(), request).gpus()
                * spec.jobCount()
                * view.snapshot().site().entitlements().gpuWeights().entrySet().stream()
                        .filter(model -> planner.isOpenTo(
                                view.snapshot(), spec.project(), request.where(HostFilters.withModel(model.getKey()))))
                        .mapToDouble(Map.Entry::getValue)
                        .reduce(1, Math::max);
        List<String> notices = new ArrayList<>();
        Balances balances = new Balances(view.snapshot(), now);
        double need = balances.need(planner.least(view.snapshot(), request), request.walltime());
        for (Balances.Balance balance :
                balances.of(new Tally.Owner(spec.user(), spec.project(), demand.queue(), false))) {
            double asked = gpus * balance.period().secondsOf(now, now + request.walltime()) / 3600;
            String then = balance.budget().demotes() ? "run as best effort" : "wait";
            if (gpus > 0 && !balance.covers(need)) {
                notices.add(balance.shortOf(need) + ", so it will " + then
                        + (balance.left() > 0 ? "; a shorter walltime needs less" : "; see \"oar budget\""));
            } else if (gpus > 0
                    && balance.left() - asked < LOW_BALANCE * balance.budget().gpuHours()) {
                notices.add(String.format(
                        Locale.ROOT,
                        "%s has %.1f left, and this asks for up to %.1f. Once it is used up, its jobs %s",
                        balance.text(),
                        balance.left(),
                        asked,
                        then));
            }
        }
        return notices;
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
