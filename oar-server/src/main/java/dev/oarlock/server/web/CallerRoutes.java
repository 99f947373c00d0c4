package dev.oarlock.server.web;

import dev.oarlock.core.workload.Balances;
import dev.oarlock.server.service.OwnWork;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.SearchTerms;
import dev.oarlock.wire.relay.Version;
import java.util.List;

/** The routes under /api/v1/me: who the caller is, their own work, and what they may still use. */
record CallerRoutes(SchedulerService service) {
    private static final String ME = "/api/v1/me";

    record Me(String user, boolean administrator, String version) {}

    record Share(int weight, double recentUse, List<BudgetLine> budgets) {}

    record BudgetLine(
            String holder, String budget, double gpuHours, double used, double held, double left, long endsAt) {
        static BudgetLine of(Balances.Balance balance) {
            return new BudgetLine(
                    balance.holder().brief(),
                    balance.budget().text(),
                    balance.budget().gpuHours(),
                    balance.used(),
                    balance.held(),
                    balance.left(),
                    balance.period().end());
        }
    }

    List<Route> routes() {
        return List.of(
                Route.get(
                        ME,
                        call -> Reply.json(
                                new Me(call.caller().user(), call.caller().administrator(), Version.LINE))),
                Route.get(ME + "/work", this::work, "show", "search", "offset", "limit"),
                Route.get(ME + "/share", call -> share(call.caller().user())));
    }

    private Reply work(HttpCall call) {
        long offset = OffsetPage.offset(call);
        int limit = (int) call.number("limit", 20, 1, 100);
        OwnWork.WorkPage page = service.jobs()
                .ownWork()
                .of(
                        call.caller().user(),
                        new SearchTerms(call.text("search")),
                        call.choice("show", List.of("all", "failed")).equals("failed"),
                        offset,
                        limit);
        return Reply.json(new JobRoutes.Page(
                page.lines().stream()
                        .map(line -> RestJson.job(line.job(), call.caller())
                                .putPOJO("counts", line.counts())
                                .put("retryable", line.retryable()))
                        .toList(),
                page.hasMore() ? call.link("offset", offset + limit) : null));
    }

    private Reply share(String user) {
        return Reply.json(new Share(
                service.cluster()
                        .weights(service.now(), service.accounting().zone())
                        .users()
                        .getOrDefault(user, 1),
                service.jobs().recentUse().users().getOrDefault(user, 0.0),
                service.budgets().of(user).stream().map(BudgetLine::of).toList()));
    }
}
