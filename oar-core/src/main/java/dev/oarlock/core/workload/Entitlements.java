package dev.oarlock.core.workload;

import dev.oarlock.core.text.Spelling;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The site's budgets and passing weights, and what is needed to tell whom they and the quotas are for. It is part of the history format.
 *
 * @param gpuWeights by model, what an hour of one GPU costs a budget, if not 1
 * @param groups by user, their Unix groups
 * @param timeZone where days begin
 */
@RecordBuilder
public record Entitlements(
        List<Budget> budgets,
        Map<String, Double> gpuWeights,
        List<Boost> boosts,
        Map<String, List<String>> groups,
        String timeZone)
        implements EntitlementsBuilder.With {
    public static final Entitlements NONE = new Entitlements(List.of(), Map.of(), List.of(), Map.of(), "UTC");

    public Entitlements {
        budgets = budgets.stream().sorted(Comparator.comparingLong(Budget::id)).toList();
        gpuWeights = Spelling.byName(gpuWeights);
        boosts = boosts.stream()
                .sorted(Comparator.comparing(Boost::kind).thenComparing(Boost::name))
                .toList();
        groups = Collections.unmodifiableMap(new TreeMap<>(groups));
    }

    public ZoneId zone() {
        return ZoneId.of(timeZone);
    }

    public List<String> groupsOf(String user) {
        return groups.getOrDefault(user, List.of());
    }

    public double weightOf(String gpuModel) {
        return gpuWeights.getOrDefault(gpuModel, 1.0);
    }

    /** Those that this owner's jobs pay into at a time. */
    public List<Budget> budgetsOf(Tally.Owner owner, long time) {
        return budgetsOf(owner, groupsOf(owner.user()), time);
    }

    List<Budget> budgetsOf(Tally.Owner owner, List<String> ownGroups, long time) {
        List<Budget> covering = budgets.stream()
                .filter(budget -> budget.scope().covers(owner, ownGroups)
                        && budget.periodAt(time, zone()).isPresent())
                .toList();
        return covering.stream()
                .filter(budget ->
                        covering.stream().noneMatch(other -> other.scope().overrides(budget.scope())))
                .toList();
    }

    public ShareWeights boosted(ShareWeights usual, long time) {
        ShareWeights weights = usual;
        for (Boost boost : boosts) {
            weights = boost.holdsAt(time, zone()) ? weights.with(boost.kind(), boost.name(), boost.weight()) : weights;
        }
        return weights;
    }
}
