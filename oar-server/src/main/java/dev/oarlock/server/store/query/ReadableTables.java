package dev.oarlock.server.store.query;

import dev.oarlock.server.store.Database;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** What a query may read: every view, and the tables named here. A new table is private until it is listed. */
record ReadableTables(SortedSet<String> readable, SortedSet<String> hidden) {
    private static final Set<String> PUBLIC_TABLES = Set.of(
            "shadow",
            "shadow_result",
            "accounting_mark",
            "admission_rule",
            "allocation",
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

    /** The statements that let an account read. */
    List<String> grants(String account) {
        return readable.stream()
                .map(table -> "GRANT SELECT ON " + quoted(table) + " TO " + account)
                .toList();
    }

    static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
