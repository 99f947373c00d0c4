package dev.oarlock.server.results;

import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.core.workload.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one user's ended jobs held of one model of GPU on one day, in one project and queue.
 *
 * @param budgetedGpuMilliseconds without what was borrowed, nested, or on the project's own nodes
 */
public record GpuDay(
        long windowStart,
        String userName,
        String project,
        String queueName,
        String gpuModel,
        String windowName,
        long gpuMilliseconds,
        long budgetedGpuMilliseconds) {
    /** What the days of its period at a time come to, for each key of a budget. */
    public static Map<Balances.Key, Balances.Spent> spending(
            List<GpuDay> days, Entitlements site, Budget budget, long time) {
        Map<Balances.Key, Balances.Spent> spending = new HashMap<>();
        budget.periodAt(time, site.zone()).ifPresent(period -> {
            for (GpuDay day : days) {
                Tally.Owner owner = new Tally.Owner(day.userName, day.project, day.queueName, false);
                if (day.windowStart >= period.start()
                        && day.windowStart < period.end()
                        && day.budgetedGpuMilliseconds > 0
                        && site.budgetsOf(owner, time).contains(budget)) {
                    spending.merge(
                            Balances.Key.of(budget, owner),
                            new Balances.Spent(
                                    period.start(),
                                    Math.round(site.weightOf(day.gpuModel) * day.budgetedGpuMilliseconds)),
                            (one, other) -> new Balances.Spent(period.start(), one.amount() + other.amount()));
                }
            }
        });
        return spending;
    }
}
