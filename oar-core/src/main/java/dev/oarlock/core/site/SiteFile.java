package dev.oarlock.core.site;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Boost;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.ShareWeights;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a site file holds, a component for each section. Quotas and budgets have no ids here.
 *
 * @param nodes by host, the properties that the administrator has set
 */
@RecordBuilder
public record SiteFile(
        List<QueueEntry> queues,
        List<Named<Members>> projects,
        List<Named<String>> defaultProjects,
        List<Quota> quotas,
        List<Budget> budgets,
        List<Named<Double>> gpuWeights,
        List<ShareEntry> shares,
        List<RuleEntry> rules,
        List<Named<Vocabulary.Type>> properties,
        List<Named<String>> aliases,
        List<Named<Long>> tokens,
        List<Named<Map<String, String>>> nodes)
        implements SiteFileBuilder.With {
    public static final SiteFile EMPTY = new SiteFile(
            List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(),
            List.of(), List.of(), List.of());

    /** One entry of a section that is a mapping. */
    public record Named<V>(String name, V value) {
        public static <V> List<Named<V>> listOf(Map<String, V> values) {
            return values.entrySet().stream()
                    .map(entry -> new Named<>(entry.getKey(), entry.getValue()))
                    .toList();
        }

        public static <V> Map<String, V> mapOf(List<Named<V>> entries) {
            Map<String, V> values = new TreeMap<>();
            entries.forEach(entry -> values.put(entry.name, entry.value));
            return values;
        }
    }

    public record QueueEntry(
            String name,
            int priority,
            String policy,
            @Nullable String placement,
            boolean enabled,
            @Nullable Long maxWalltime,
            Members members) {}

    /** With a last day it is a {@link Boost}. */
    public record ShareEntry(
            String kind, String name, int weight, @Nullable String lastDay) {}

    public record RuleEntry(
            @Nullable String condition,
            String action,
            @Nullable String message,
            int priority,
            boolean enabled) {}

    /** The same, with the sections that the planner has a say in. */
    public SiteFile with(List<Quota> allQuotas, ShareWeights weights, Entitlements entitlements) {
        List<ShareEntry> all = new ArrayList<>();
        weights.users().forEach((name, weight) -> all.add(new ShareEntry("user", name, weight, null)));
        weights.projects().forEach((name, weight) -> all.add(new ShareEntry("project", name, weight, null)));
        entitlements
                .boosts()
                .forEach(boost -> all.add(new ShareEntry(boost.kind(), boost.name(), boost.weight(), boost.lastDay())));
        return with().shares(all)
                .quotas(allQuotas.stream()
                        .map(quota -> numbered(quota, 0))
                        .sorted(Comparator.comparing(Quota::text))
                        .toList())
                .budgets(entitlements.budgets().stream()
                        .map(budget -> budget.withId(0))
                        .sorted(Comparator.comparing(budget -> budget.scope().text() + budget.text()))
                        .toList())
                .gpuWeights(Named.listOf(entitlements.gpuWeights()))
                .build();
    }

    public static Quota numbered(Quota quota, long id) {
        return Quota.of(id, quota.scope(), quota.gpuModel(), quota::limit);
    }

    public Access access() {
        return new Access(
                Named.mapOf(projects),
                Named.mapOf(defaultProjects),
                queues.stream()
                        .filter(queue -> !queue.members.isEveryone())
                        .collect(Collectors.toMap(QueueEntry::name, QueueEntry::members)));
    }

    public ShareWeights weights() {
        ShareWeights weights = ShareWeights.EQUAL;
        for (ShareEntry share : shares) {
            weights = share.lastDay == null ? weights.with(share.kind, share.name, share.weight) : weights;
        }
        return weights;
    }

    /** Those of another site with this file's in their place. The budgets are this file's, once they have ids. */
    public Entitlements entitlements(Entitlements before, List<Budget> numbered) {
        return before.with()
                .budgets(numbered)
                .gpuWeights(Named.mapOf(gpuWeights))
                .boosts(shares.stream()
                        .flatMap(share -> Stream.ofNullable(share.lastDay)
                                .map(day -> new Boost(share.kind, share.name, share.weight, day)))
                        .toList())
                .build();
    }

    /** Refuses a queue that the file does not have, and gives its own spelling of one that it has. */
    public String queueCalled(String typed) {
        List<String> names = queues.stream().map(QueueEntry::name).toList();
        return names.stream()
                .filter(name -> Spelling.same(name, typed))
                .findFirst()
                .orElseThrow(() -> Refusal.notFound(
                        "there is no queue " + Excerpt.of(typed) + "; " + Spelling.hint(typed, names)));
    }
}
