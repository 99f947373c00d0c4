package dev.oarlock.server.state;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.ShareWeights;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The small tables that administrators edit, and users' recurrences. They are read and written whole.
 *
 * @param properties the site properties that were declared
 * @param aliases each stands for another name, or for a condition
 * @param admission in the order in which they act
 */
@RecordBuilder
public record Rules(
        List<QueueRow> queues,
        List<Quota> quotas,
        List<MaintenanceRow> maintenance,
        Map<String, Vocabulary.Type> properties,
        Map<String, String> aliases,
        List<AdmissionRule> admission,
        ShareWeights weights,
        Access access,
        Entitlements entitlements,
        List<Recurrence> recurrences)
        implements RulesBuilder.With {
    public static final Rules NONE = new Rules(
            List.of(),
            List.of(),
            List.of(),
            Map.of(),
            Map.of(),
            List.of(),
            ShareWeights.EQUAL,
            Access.OPEN,
            Entitlements.NONE,
            List.of());

    public Rules {
        queues = queues.stream().sorted(Comparator.comparing(QueueRow::name)).toList();
        quotas = quotas.stream().sorted(Comparator.comparingLong(Quota::id)).toList();
        maintenance = maintenance.stream()
                .sorted(Comparator.comparingLong(row -> row.window().id()))
                .toList();
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
        aliases = Collections.unmodifiableMap(new TreeMap<>(aliases));
        admission = admission.stream()
                .sorted(Comparator.comparingInt(AdmissionRule::priority)
                        .reversed()
                        .thenComparingLong(AdmissionRule::id))
                .toList();
        recurrences = recurrences.stream()
                .sorted(Comparator.comparingLong(Recurrence::id))
                .toList();
    }

    /** Refuses an unknown id. */
    public AdmissionRule admissionRule(long id) {
        return admission.stream()
                .filter(rule -> rule.id() == id)
                .findFirst()
                .orElseThrow(() -> Refusal.notFound("there is no rule " + id + "; oaradmissionrules -S lists them"));
    }

    /** Refuses an unknown name, and names the nearest. */
    public QueueRow queue(String name) {
        return queues.stream()
                .filter(queue -> Spelling.same(queue.name(), name))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        Refusal.Kind.UNKNOWN_QUEUE,
                        "there is no queue " + Excerpt.of(name) + "; "
                                + Spelling.hint(
                                        name,
                                        queues.stream().map(QueueRow::name).toList())));
    }

    /** Whether it matters which Unix groups a user is in. */
    public boolean namesGroups() {
        return access.allMembers().anyMatch(members -> !members.groups().isEmpty())
                || quotas.stream().anyMatch(quota -> quota.scope().group().isPresent())
                || entitlements.budgets().stream()
                        .anyMatch(budget -> budget.scope().group().isPresent())
                || admission.stream().anyMatch(AdmissionRule::asksForAGroup);
    }

    public Rules withGroups(Map<String, List<String>> found) {
        Map<String, List<String>> groups = new HashMap<>(entitlements.groups());
        groups.putAll(found);
        return withEntitlements(entitlements.withGroups(groups));
    }
}
