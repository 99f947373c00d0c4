package dev.oarlock.server.admin;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.decision.Inventory;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.PoolRow;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** The state, drain and properties of nodes. */
public final class NodeSettings {
    private final AuditedChanges changes;

    /** What an administrator can declare a node to be. */
    public enum DeclaredState {
        ALIVE,
        ABSENT,
        DEAD
    }

    /**
     * What to change. Whatever is absent stays.
     *
     * @param drain the reason for it, or empty text to lift it
     * @param gpus the indexes of the GPUs that the drain is for, or none for the whole node
     * @param properties an empty value takes the administrator's own off the node
     */
    public record NodeEdit(
            Optional<DeclaredState> mode, Optional<String> drain, Set<Integer> gpus, Map<String, String> properties) {}

    NodeSettings(AuditedChanges changes) {
        this.changes = changes;
    }

    /** Answers with the jobs that were on the nodes, if their new state ends them. */
    public CompletableFuture<List<Long>> set(List<String> hosts, NodeEdit change) {
        change.drain().ifPresent(reason -> AuditedChanges.line("the reason", reason));
        return changes.controller().decide(tx -> {
            Map<String, String> properties = SiteNames.checkedValues(tx, change.properties());
            SortedSet<Long> ended = new TreeSet<>();
            for (String host : hosts) {
                if (!properties.isEmpty()) {
                    setProperties(tx, tx.nodes().require(host), properties);
                }
                change.mode()
                        .ifPresent(mode -> ended.addAll(declare(tx, tx.nodes().require(host), mode)));
                change.drain().ifPresent(reason -> drain(tx, tx.nodes().require(host), reason, change.gpus()));
            }
            return List.copyOf(ended);
        });
    }

    /** The history of its jobs stays. If its agent connects again, the node is back. */
    public CompletableFuture<Void> remove(List<String> hosts) {
        return changes.change(tx -> hosts.forEach(host -> {
            NodeRow node = tx.nodes().require(host);
            if (node.status().mode() != NodeStatus.Mode.DEAD) {
                throw Refusal.wrongState(
                        host + " is " + node.status().state() + ", and only a Dead node can be removed; first run"
                                + " oarnodesetting -h " + host + " -s Dead");
            }
            Inventory.declare(tx, node, NodeStatus.Mode.REMOVED);
            changes.audit(tx, "remove node", host, "");
        }));
    }

    private List<Long> declare(Transaction tx, NodeRow node, DeclaredState mode) {
        List<JobRecord> ending =
                mode == DeclaredState.ALIVE ? List.of() : tx.jobs().onNode(node.id());
        Inventory.declare(tx, node, NodeStatus.Mode.valueOf(mode.name()));
        changes.audit(tx, "set node state", node.name(), mode.name().toLowerCase(Locale.ROOT));
        return ending.stream().map(JobRecord::id).toList();
    }

    private void setProperties(Transaction tx, NodeRow node, Map<String, String> values) {
        Map<String, String> properties = new TreeMap<>(node.properties());
        properties.putAll(values);
        properties.values().removeIf(String::isEmpty);
        tx.put(node.withProperties(properties));
        values.forEach((name, value) -> changes.audit(tx, "set node property", node.name(), name + "=" + value));
    }

    /** Lifting a node's drain also forgives its failed launches. What a health check drained stays drained. */
    private void drain(Transaction tx, NodeRow node, String reason, Set<Integer> gpus) {
        String action = reason.isEmpty() ? "undrain" : "drain";
        if (gpus.isEmpty()) {
            NodeStatus status = node.status().withDrain(node.status().drain().withByAdministrator(reason));
            tx.put(node.withStatus(reason.isEmpty() ? status.withLaunches(NodeStatus.Launches.SOUND) : status));
            changes.audit(tx, action + " node", node.name(), reason);
        }
        for (int index : new TreeSet<>(gpus)) {
            PoolRow gpu = tx.nodes().poolsOf(node.id()).stream()
                    .filter(pool -> pool.kind() == Pool.Kind.GPU && pool.index() == index)
                    .findFirst()
                    .orElseThrow(() ->
                            Refusal.notFound(node.name() + " has no GPU " + index + "; oarnodes --gpus lists them"));
            tx.put(gpu.withDrain(gpu.drain().withByAdministrator(reason)));
            changes.audit(tx, action + " GPU", node.name() + " GPU " + index, reason);
        }
    }
}
