package dev.oarlock.server.store.query;

import dev.oarlock.server.store.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What a query may read: every view, and the tables named here. A new table is private until it is listed. */
record ReadableTables(SortedSet<String> readable, SortedSet<String> hidden) {
    /** These can hold the arguments of a command, which the view {@code jobs} shows to those who may see them. */
    private static final Map<String, List<String>> PRIVATE_COLUMNS =
            Map.of("spec", List.of("command", "notification", "slurm"), "job", List.of("parameters"));

    private static final Set<String> PUBLIC_TABLES = Set.of(
            "shadow",
            "shadow_result",
            "accounting_mark",
            "admission_rule",
            "allocation",
            "budget",
            "budget_spent",
            "default_project",
            "fairshare_boost",
            "gpu_model_total",
            "gpu_weight",
            "site_members",
            "cached_input",
            "core",
            "fairshare_usage",
            "fairshare_weight",
            "gpu_sample",
            "job",
            "job_event",
            "job_step",
            "maintenance",
            "maintenance_node",
            "node",
            "node_cache",
            "node_property",
            "node_sample",
            "pool",
            "prediction",
            "queue",
            "quota",
            "recurrence",
            "reservation",
            "run",
            "run_sample",
            "run_usage",
            "site_alias",
            "site_event",
            "site_property",
            "spec",
            "spec_dependency",
            "spec_request",
            "spec_type",
            "usage_total");

    record SchemaEntry(String tableName, String tableType) {}

    static ReadableTables of(Database database) {
        ReadableTables schema = new ReadableTables(new TreeSet<>(), new TreeSet<>());
        database.jdbi()
                .useHandle(handle -> handle.select(
                                "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = SCHEMA()")
                        .mapTo(SchemaEntry.class)
                        .forEach(table -> {
                            boolean open =
                                    table.tableType().equals("VIEW") || PUBLIC_TABLES.contains(table.tableName());
                            (open ? schema.readable : schema.hidden).add(table.tableName());
                        }));
        return schema;
    }

    /** The statements that let an account read, for administrators. */
    List<String> grants(String account) {
        return readable.stream()
                .map(table -> "GRANT SELECT ON " + quoted(table) + " TO " + account)
                .toList();
    }

    /** For anyone. They take back a right to a whole table, which must be there to be revoked. */
    List<String> publicGrants(Database database, String account) {
        List<String> statements = new ArrayList<>(grants(account));
        new TreeMap<>(PRIVATE_COLUMNS).forEach((table, secret) -> {
            String columns = database
                    .read(handle -> handle.select(
                                    "SELECT column_name FROM information_schema.columns WHERE table_schema = SCHEMA() AND table_name = ? ORDER BY ordinal_position",
                                    table)
                            .mapTo(String.class)
                            .list())
                    .stream()
                    .filter(column -> !secret.contains(column))
                    .map(ReadableTables::quoted)
                    .collect(Collectors.joining(", "));
            statements.add("REVOKE SELECT ON " + quoted(table) + " FROM " + account);
            statements.add("GRANT SELECT (" + columns + ") ON " + quoted(table) + " TO " + account);
        });
        return statements;
    }

    static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
