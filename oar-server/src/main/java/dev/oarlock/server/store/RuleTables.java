package dev.oarlock.server.store;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.Rules;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The tables of {@link Rules}. They are small and seldom change, so one that does is written anew. */
final class RuleTables {
    private RuleTables() {}

    static void write(Handle handle, Rules before, Rules after) {
        BiConsumer<String, Function<Rules, List<List<?>>>> replace = (insert, rows) -> {
            List<List<?>> wanted = rows.apply(after);
            if (!wanted.equals(rows.apply(before))) {
                handle.execute("DELETE FROM " + insert.split(" ", -1)[2]);
                Sql.batch(handle, insert, wanted);
            }
        };
        replace.accept(
                Sql.insert("queue", "name, priority, policy, placement, enabled, max_walltime"),
                rules -> rows(
                        rules.queues(),
                        queue -> Sql.row(
                                queue.name(),
                                queue.priority(),
                                queue.policy(),
                                Absence.orEmpty(queue.placement()),
                                queue.enabled(),
                                queue.maxWalltime())));
        replace.accept(
                Sql.insert("quota", "id, user_name, project, queue_name, max_jobs, max_cores, max_gpus, max_gpu_hours"),
                rules -> rows(
                        rules.quotas(),
                        quota -> Sql.row(
                                quota.id(),
                                quota.user(),
                                quota.project(),
                                quota.queue(),
                                limit(quota.jobs()),
                                limit(quota.cores()),
                                limit(quota.gpus()),
                                limit(quota.gpuHours()))));
        replace.accept(
                Sql.insert("maintenance", "id, start_time, end_time, reason"),
                rules -> rows(
                        rules.maintenance(),
                        row -> List.of(
                                row.window().id(),
                                row.window().start(),
                                row.window().end(),
                                row.reason())));
        replace.accept(
                Sql.insert("maintenance_node", "maintenance_id, node_id"),
                rules -> rules.maintenance().stream()
                        .map(MaintenanceRow::window)
                        .flatMap(window -> rows(window.nodes(), node -> List.of(window.id(), node)).stream())
                        .toList());
        replace.accept(
                Sql.insert("site_property", "name, kind"),
                rules -> rows(
                        rules.properties().entrySet(),
                        entry -> List.of(entry.getKey(), entry.getValue().name())));
        replace.accept(
                Sql.insert("site_alias", "name, meaning"),
                rules -> rows(rules.aliases().entrySet(), entry -> List.of(entry.getKey(), entry.getValue())));
        replace.accept(
                Sql.insert("admission_rule", "id, priority, enabled, applies_if, action, message"),
                rules -> rows(
                        rules.admission(),
                        rule -> List.of(
                                rule.id(),
                                rule.priority(),
                                rule.enabled(),
                                Absence.orEmpty(rule.condition()),
                                rule.action(),
                                Absence.orEmpty(rule.message()))));
        replace.accept(
                Sql.insert("fairshare_weight", "kind, name, weight"),
                rules -> Stream.concat(
                                weights("user", rules.weights().users()),
                                weights("project", rules.weights().projects()))
                        .toList());
        RecurrenceTables.write(handle, before.recurrences(), after.recurrences());
    }

    private static Stream<List<?>> weights(String kind, Map<String, Integer> weights) {
        return weights.entrySet().stream().map(entry -> List.of(kind, entry.getKey(), entry.getValue()));
    }

    private static <T> List<List<?>> rows(Collection<T> things, Function<T, List<?>> values) {
        return things.stream().<List<?>>map(values).toList();
    }

    private static @Nullable Long limit(long limit) {
        return limit == Quota.NONE ? null : limit;
    }

    static Rules read(Handle handle) {
        Map<String, Vocabulary.Type> properties = new HashMap<>();
        Sql.each(
                handle,
                "SELECT name, kind FROM site_property",
                List.of(),
                row -> properties.put(row.getString(1), Vocabulary.Type.valueOf(row.getString(2))));
        Map<String, String> aliases = new HashMap<>();
        Sql.each(
                handle,
                "SELECT name, meaning FROM site_alias",
                List.of(),
                row -> aliases.put(row.getString(1), row.getString(2)));
        return new Rules(
                queues(handle),
                quotas(handle),
                maintenance(handle),
                properties,
                aliases,
                admission(handle),
                new ShareWeights(weights(handle, "user"), weights(handle, "project")),
                RecurrenceTables.read(handle));
    }

    private static List<AdmissionRule> admission(Handle handle) {
        return handle.select("SELECT * FROM admission_rule")
                .map((row, context) -> new AdmissionRule(
                        row.getLong("id"),
                        row.getInt("priority"),
                        row.getBoolean("enabled"),
                        row.getString("applies_if"),
                        row.getString("action"),
                        row.getString("message")))
                .list();
    }

    private static Map<String, Integer> weights(Handle handle, String kind) {
        Map<String, Integer> weights = new HashMap<>();
        Sql.each(
                handle,
                "SELECT name, weight FROM fairshare_weight WHERE kind = ?",
                List.of(kind),
                row -> weights.put(row.getString(1), row.getInt(2)));
        return weights;
    }

    private static List<QueueRow> queues(Handle handle) {
        return handle.select("SELECT * FROM queue")
                .map((row, context) -> new QueueRow(
                        row.getString("name"),
                        row.getInt("priority"),
                        row.getString("policy"),
                        row.getString("placement"),
                        row.getBoolean("enabled"),
                        row.getLong("max_walltime")))
                .list();
    }

    private static List<Quota> quotas(Handle handle) {
        return handle.select("SELECT * FROM quota")
                .map((row, context) -> new Quota(
                        row.getLong("id"),
                        row.getString("user_name"),
                        row.getString("project"),
                        row.getString("queue_name"),
                        limit(row, "max_jobs"),
                        limit(row, "max_cores"),
                        limit(row, "max_gpus"),
                        limit(row, "max_gpu_hours")))
                .list();
    }

    private static long limit(ResultSet row, String column) throws SQLException {
        return Objects.requireNonNullElse(row.getObject(column, Long.class), Quota.NONE);
    }

    private static List<MaintenanceRow> maintenance(Handle handle) {
        Map<Long, Set<Integer>> nodes = new HashMap<>();
        Sql.each(
                handle,
                "SELECT maintenance_id, node_id FROM maintenance_node",
                List.of(),
                row -> nodes.computeIfAbsent(row.getLong(1), id -> new HashSet<>())
                        .add(row.getInt(2)));
        return handle.select("SELECT id, start_time, end_time, reason FROM maintenance")
                .map((row, context) -> new MaintenanceRow(
                        new Maintenance(
                                row.getLong(1),
                                nodes.getOrDefault(row.getLong(1), Set.of()),
                                row.getLong(2),
                                row.getLong(3)),
                        row.getString(4)))
                .list();
    }
}
