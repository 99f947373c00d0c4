package dev.oarlock.server.store;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.Recurrence;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.RulesBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The tables of {@link Rules}. They are small and seldom change, so one that does is written anew. */
final class RuleTables {
    private static final RecordTable<QueueRow> QUEUES =
            RecordTable.of("queue", QueueRow.class).blankForNull("placement");
    private static final RecordTable<QuotaRow> QUOTAS = RecordTable.of("quota", QuotaRow.class);
    private static final RecordTable<WindowRow> WINDOWS = RecordTable.of("maintenance", WindowRow.class);
    private static final RecordTable<WindowNode> WINDOW_NODES = RecordTable.of("maintenance_node", WindowNode.class);
    private static final RecordTable<SiteProperty> PROPERTIES = RecordTable.of("site_property", SiteProperty.class);
    private static final RecordTable<SiteAlias> ALIASES = RecordTable.of("site_alias", SiteAlias.class);
    private static final RecordTable<AdmissionRule> ADMISSION =
            RecordTable.of("admission_rule", AdmissionRule.class).blankForNull("applies_if", "message");
    private static final RecordTable<WeightRow> WEIGHTS = RecordTable.of("fairshare_weight", WeightRow.class);
    private static final RecordTable<Recurrence> RECURRENCES =
            RecordTable.of("recurrence", Recurrence.class).without("template").blankForNull("problem");
    private static final RecordTable<RecurringRequest> REQUESTS =
            RecordTable.of("recurrence_private", RecurringRequest.class);

    record QuotaRow(
            long id,
            String userName,
            String project,
            String queueName,
            @Nullable Long maxJobs,
            @Nullable Long maxCores,
            @Nullable Long maxGpus,
            @Nullable Long maxGpuHours,
            @Nullable String gpuModel) {
        static QuotaRow of(Quota quota) {
            Function<Long, @Nullable Long> limit = most -> most == Quota.NONE ? null : most;
            return new QuotaRow(
                    quota.id(),
                    quota.user(),
                    quota.project(),
                    quota.queue(),
                    limit.apply(quota.jobs()),
                    limit.apply(quota.cores()),
                    limit.apply(quota.gpus()),
                    limit.apply(quota.gpuHours()),
                    quota.gpuModel());
        }

        Quota quota() {
            Function<@Nullable Long, Long> limit = most -> most == null ? Quota.NONE : most;
            return new Quota(
                    id,
                    userName,
                    project,
                    queueName,
                    limit.apply(maxJobs),
                    limit.apply(maxCores),
                    limit.apply(maxGpus),
                    limit.apply(maxGpuHours),
                    gpuModel);
        }
    }

    record WindowRow(long id, long startTime, long endTime, String reason) {}

    record WindowNode(long maintenanceId, int nodeId) {}

    record SiteProperty(String name, Vocabulary.Type kind) {}

    record SiteAlias(String name, String meaning) {}

    record WeightRow(String kind, String name, int weight) {}

    record RecurringRequest(long recurrenceId, JobRequest template) {}

    record RuleChange(SqlWriter out, Rules before, Rules after) {
        <R extends Record> void replace(RecordTable<R> table, Function<Rules, Stream<R>> rows) {
            List<R> wanted = rows.apply(after).toList();
            if (!wanted.equals(rows.apply(before).toList())) {
                table.replaceAll(out, wanted);
            }
        }
    }

    private RuleTables() {}

    static void write(SqlWriter out, Rules before, Rules after) {
        RuleChange change = new RuleChange(out, before, after);
        change.replace(QUEUES, rules -> rules.queues().stream());
        change.replace(QUOTAS, rules -> rules.quotas().stream().map(QuotaRow::of));
        change.replace(
                WINDOWS,
                rules -> rules.maintenance().stream()
                        .map(row -> new WindowRow(
                                row.window().id(),
                                row.window().start(),
                                row.window().end(),
                                row.reason())));
        change.replace(
                WINDOW_NODES,
                rules -> rules.maintenance().stream()
                        .map(MaintenanceRow::window)
                        .flatMap(window -> window.nodes().stream().map(node -> new WindowNode(window.id(), node))));
        change.replace(PROPERTIES, rules -> rows(rules.properties(), SiteProperty::new));
        change.replace(ALIASES, rules -> rows(rules.aliases(), SiteAlias::new));
        change.replace(ADMISSION, rules -> rules.admission().stream());
        change.replace(
                WEIGHTS,
                rules -> Stream.concat(
                        rows(rules.weights().users(), (name, weight) -> new WeightRow("user", name, weight)),
                        rows(rules.weights().projects(), (name, weight) -> new WeightRow("project", name, weight))));
        EntitlementTables.write(change);
        change.replace(RECURRENCES, rules -> rules.recurrences().stream());
        change.replace(
                REQUESTS,
                rules -> rules.recurrences().stream().map(row -> new RecurringRequest(row.id(), row.request())));
    }

    static <V, R> Stream<R> rows(Map<String, V> named, BiFunction<String, V, R> row) {
        return named.entrySet().stream().map(entry -> row.apply(entry.getKey(), entry.getValue()));
    }

    static Rules read(Handle handle) {
        return RulesBuilder.builder()
                .queues(QUEUES.all(handle))
                .quotas(QUOTAS.all(handle).stream().map(QuotaRow::quota).toList())
                .maintenance(maintenance(handle))
                .properties(PROPERTIES.all(handle).stream()
                        .collect(Collectors.toMap(SiteProperty::name, SiteProperty::kind)))
                .aliases(ALIASES.all(handle).stream().collect(Collectors.toMap(SiteAlias::name, SiteAlias::meaning)))
                .admission(ADMISSION.all(handle))
                .weights(new ShareWeights(weights(handle, "user"), weights(handle, "project")))
                .access(EntitlementTables.access(handle))
                .entitlements(EntitlementTables.entitlements(handle))
                .recurrences(handle.select("SELECT * FROM recurrence JOIN recurrence_private ON recurrence_id = id")
                        .mapTo(Recurrence.class)
                        .list())
                .build();
    }

    private static Map<String, Integer> weights(Handle handle, String kind) {
        return WEIGHTS.where(handle, "kind = ?", kind).stream()
                .collect(Collectors.toMap(WeightRow::name, WeightRow::weight));
    }

    private static List<MaintenanceRow> maintenance(Handle handle) {
        Map<Long, Set<Integer>> nodes = WINDOW_NODES.all(handle).stream()
                .collect(Collectors.groupingBy(
                        WindowNode::maintenanceId, Collectors.mapping(WindowNode::nodeId, Collectors.toSet())));
        return WINDOWS.all(handle).stream()
                .map(row -> new MaintenanceRow(
                        new Maintenance(
                                row.id(), nodes.getOrDefault(row.id(), Set.of()), row.startTime(), row.endTime()),
                        row.reason()))
                .toList();
    }
}
