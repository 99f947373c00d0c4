package dev.oarlock.server.store;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Nodes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Nodes, with their properties. */
final class NodeTable {
    private static final TypeReference<Hardware> HARDWARE = new TypeReference<>() {};
    private static final String CHANGING = "state, hardware, is_virtual, unenforced, declared_as, silent_since, asleep,"
            + " drained_by_administrator, drained_by_health, launch_failures, launch_error, paused_until, stray_runs,"
            + " revision";
    private static final String INSERT = Sql.insert("node", CHANGING + ", id, name");
    private static final String UPDATE = Sql.update("node", CHANGING);
    private static final String INSERT_PROPERTY =
            Sql.insert("node_property", "node_id, name, content, set_by_administrator");

    private NodeTable() {}

    static void write(Handle handle, Collection<NodeRow> nodes, Nodes stored, long revision) {
        List<List<?>> added = new ArrayList<>();
        List<List<?>> changed = new ArrayList<>();
        List<List<?>> described = new ArrayList<>();
        List<List<?>> properties = new ArrayList<>();
        for (NodeRow node : nodes) {
            Optional<NodeRow> before = stored.everNamed(node.name());
            if (before.isEmpty()) {
                added.add(Sql.joined(changing(node, revision), List.of(node.name())));
            } else {
                changed.add(changing(node, revision));
            }
            if (before.filter(old -> old.withStatus(node.status()).equals(node)).isEmpty()) {
                described.add(List.of(node.id()));
                node.allProperties()
                        .forEach((name, content) -> properties.add(List.of(
                                node.id(), name, content, node.properties().containsKey(name))));
            }
        }
        Sql.batch(handle, INSERT, added);
        Sql.batch(handle, UPDATE, changed);
        Sql.batch(handle, "DELETE FROM node_property WHERE node_id = ?", described);
        Sql.batch(handle, INSERT_PROPERTY, properties);
    }

    private static List<?> changing(NodeRow node, long revision) {
        NodeStatus status = node.status();
        NodeStatus.Launches launches = status.launches();
        return Sql.row(
                status.state(),
                Sql.toJson(node.hardware()),
                node.virtual(),
                String.join(",", node.unenforced()),
                status.mode().name(),
                status.silentSince(),
                status.asleep(),
                Absence.orEmpty(status.drain().byAdministrator()),
                Absence.orEmpty(status.drain().byHealth()),
                launches.failures(),
                launches.lastError(),
                launches.pausedUntil(),
                status.strays().stream().map(UUID::toString).collect(Collectors.joining(",")),
                revision,
                node.id());
    }

    static void read(Handle handle, long afterRevision, ChangedRows into) {
        Map<Integer, Map<String, String>> properties = new HashMap<>();
        Sql.each(
                handle,
                "SELECT n.id, p.name, p.content FROM node n JOIN node_property p ON p.node_id = n.id"
                        + " WHERE n.revision > ? AND p.set_by_administrator",
                List.of(afterRevision),
                row -> properties
                        .computeIfAbsent(row.getInt(1), id -> new HashMap<>())
                        .put(row.getString(2), row.getString(3)));
        Sql.each(
                handle,
                "SELECT * FROM node WHERE revision > ?",
                List.of(afterRevision),
                row -> into.add(new NodeRow(
                        row.getInt("id"),
                        Sql.fromJson(row.getString("hardware"), HARDWARE),
                        row.getBoolean("is_virtual"),
                        words(row.getString("unenforced")).toList(),
                        properties.getOrDefault(row.getInt("id"), Map.of()),
                        status(row))));
    }

    private static NodeStatus status(ResultSet row) throws SQLException {
        return new NodeStatus(
                NodeStatus.Mode.valueOf(row.getString("declared_as")),
                row.getObject("silent_since", Long.class),
                row.getBoolean("asleep"),
                drain(row),
                new NodeStatus.Launches(
                        row.getInt("launch_failures"),
                        row.getString("launch_error"),
                        row.getObject("paused_until", Long.class)),
                words(row.getString("stray_runs")).map(UUID::fromString).collect(Collectors.toSet()));
    }

    static Drain drain(ResultSet row) throws SQLException {
        return new Drain(row.getString("drained_by_administrator"), row.getString("drained_by_health"));
    }

    static Stream<String> words(String text) {
        return text.isEmpty() ? Stream.empty() : Arrays.stream(text.split(",", -1));
    }
}
