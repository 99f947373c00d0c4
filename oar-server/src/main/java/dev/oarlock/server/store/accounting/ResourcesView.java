package dev.oarlock.server.store.accounting;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.Database;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Keeps a column in OAR's {@code resources} for each property, which a migration cannot know. */
public final class ResourcesView {
    private final Database database;
    private @Nullable Nodes nodes;
    private @Nullable Rules rules;
    private String definition = "";

    public ResourcesView(Database database) {
        this.database = database;
    }

    @SuppressWarnings("ReferenceEquality") // Both are immutable, and comparing them would cost O(nodes).
    public synchronized void follow(State state) {
        if (nodes == state.nodes() && rules == state.rules()) {
            return;
        }
        database.write(handle -> {
            String wanted = definition(state.vocabulary().properties(), builtIn(handle));
            if (!wanted.equals(definition)) {
                handle.execute(wanted);
                definition = wanted;
            }
        });
        nodes = state.nodes();
        rules = state.rules();
    }

    private static List<String> builtIn(Handle handle) {
        return handle.select("SELECT column_name FROM information_schema.columns WHERE table_schema = SCHEMA()"
                        + " AND table_name = 'resources_built_in' ORDER BY ordinal_position")
                .mapTo(String.class)
                .list();
    }

    private static String definition(Map<String, Vocabulary.Type> properties, List<String> builtIn) {
        Map<String, String> columns = new LinkedHashMap<>();
        builtIn.forEach(name -> columns.put(name, "r." + name));
        columns.put(
                "gpu", "CASE WHEN " + property("gpu_count", Vocabulary.Type.NUMBER) + " > 0 THEN 'YES' ELSE 'NO' END");
        columns.put("deploy", "COALESCE(" + property("deploy", Vocabulary.Type.TEXT) + ", 'NO')");
        properties.forEach((name, type) -> {
            // The name becomes SQL.
            if (name.matches("[a-z0-9_]{1,64}")) {
                columns.putIfAbsent(name, property(name, type));
            }
        });
        return columns.entrySet().stream()
                .map(column -> column.getValue() + " AS `" + column.getKey() + "`")
                .collect(Collectors.joining(
                        ", ", "CREATE OR REPLACE VIEW resources AS SELECT ", " FROM resources_built_in r"));
    }

    private static String property(String name, Vocabulary.Type type) {
        String content = type == Vocabulary.Type.NUMBER ? "CAST(NULLIF(p.content, '') AS DOUBLE)" : "p.content";
        return "(SELECT " + content + " FROM node_property p WHERE p.node_id = r.node_id AND p.name = '" + name + "')";
    }
}
