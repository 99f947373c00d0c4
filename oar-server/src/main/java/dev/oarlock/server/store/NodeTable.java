package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Nodes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;

/** Nodes, with their properties. */
final class NodeTable {
    private static final RecordTable<StoredNode> NODES =
            RecordTable.of("node", StoredNode.class).blankForNull("drained_by_administrator", "drained_by_health");
    private static final RecordTable<PropertyRow> PROPERTIES = RecordTable.of("node_property", PropertyRow.class);

    /** The name and the state follow from the rest, and are for those who read SQL. */
    record StoredNode(
            int id,
            String name,
            String state,
            Hardware hardware,
            boolean isVirtual,
            List<String> unenforced,
            @Nested NodeStatus status,
            long revision) {}

    record PropertyRow(int nodeId, String name, String content, boolean setByAdministrator) {}

    private NodeTable() {}

    static void write(SqlWriter out, Collection<NodeRow> nodes, Nodes stored, long revision) {
        List<StoredNode> added = new ArrayList<>();
        List<StoredNode> changed = new ArrayList<>();
        List<Integer> described = new ArrayList<>();
        List<PropertyRow> properties = new ArrayList<>();
        for (NodeRow node : nodes) {
            Optional<NodeRow> before = stored.everNamed(node.name());
            (before.isEmpty() ? added : changed)
                    .add(new StoredNode(
                            node.id(),
                            node.name(),
                            node.status().state(),
                            node.hardware(),
                            node.virtual(),
                            node.unenforced(),
                            node.status(),
                            revision));
            if (before.filter(old -> old.withStatus(node.status()).equals(node)).isEmpty()) {
                described.add(node.id());
                node.allProperties()
                        .forEach((name, content) -> properties.add(new PropertyRow(
                                node.id(), name, content, node.properties().containsKey(name))));
            }
        }
        NODES.insert(out, added);
        NODES.update(out, changed, "id");
        PROPERTIES.delete(out, "node_id", described);
        PROPERTIES.insert(out, properties);
    }

    static void read(Handle handle, long afterRevision, ChangedRows into) {
        Map<Integer, Map<String, String>> properties = handle.select(
                        "SELECT p.* FROM node n JOIN node_property p ON p.node_id = n.id"
                                + " WHERE n.revision > ? AND p.set_by_administrator",
                        afterRevision)
                .mapTo(PropertyRow.class)
                .collect(Collectors.groupingBy(
                        PropertyRow::nodeId, Collectors.toMap(PropertyRow::name, PropertyRow::content)));
        for (StoredNode row : NODES.where(handle, "revision > ?", afterRevision)) {
            into.add(new NodeRow(
                    row.id(),
                    row.hardware(),
                    row.isVirtual(),
                    row.unenforced(),
                    properties.getOrDefault(row.id(), Map.of()),
                    row.status()));
        }
    }
}
