package dev.oarlock.server.decision;

import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.PoolRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The decisions that add, change and retire nodes and their pools. */
public final class Inventory {
    private Inventory() {}

    /** Stores a node's pools as its agent describes them, and returns the node for the caller to store. */
    static NodeRow describe(Transaction tx, Hello.OfferedNode described) {
        Hardware hardware = described.hardware();
        Optional<NodeRow> known = tx.nodes().everNamed(hardware.name());
        NodeRow node = new NodeRow(
                known.map(NodeRow::id).orElseGet(() -> (int) tx.nextId(IdCounters.Kind.NODE)),
                hardware,
                described.virtual(),
                described.unenforced(),
                known.map(NodeRow::properties).orElse(Map.of()),
                tx.nodes().named(hardware.name()).map(NodeRow::status).orElse(NodeStatus.NEW));
        matchPools(tx, node);
        return node;
    }

    /** A GPU is known by its UUID, and a socket by its place and size, so each keeps its id and its drain. */
    private static void matchPools(Transaction tx, NodeRow node) {
        List<PoolRow> unmatched = new ArrayList<>(tx.nodes().everPoolsOf(node.id()));
        int coresBefore = 0;
        for (Pool pool : Pool.of(node.planned(0), 0)) {
            String name = pool.kind() == Pool.Kind.GPU
                    ? node.hardware().gpus().get(pool.index()).uuid()
                    : "";
            int firstCore = coresBefore;
            Optional<PoolRow> same = unmatched.stream()
                    .filter(old -> old.kind() == pool.kind() && old.name().equals(name))
                    .filter(old -> pool.kind() != Pool.Kind.CORES
                            || (old.index() == pool.index()
                                    && old.capacity() == pool.capacity()
                                    && old.numbering().onHost() == firstCore))
                    .findFirst();
            same.ifPresent(unmatched::remove);
            PoolRow present = same.map(old -> old.present(pool.index(), pool.capacity()))
                    .orElseGet(() -> create(tx, pool, name, firstCore));
            if (!same.equals(Optional.of(present))) {
                tx.put(present);
            }
            coresBefore += pool.kind() == Pool.Kind.CORES ? (int) pool.capacity() : 0;
        }
        unmatched.stream().filter(gone -> !gone.retired()).forEach(gone -> tx.put(gone.withRetired(true)));
    }

    private static PoolRow create(Transaction tx, Pool pool, String name, int firstCore) {
        PoolRow.Numbering numbering = pool.kind() == Pool.Kind.CORES
                ? new PoolRow.Numbering(
                        tx.nextId(IdCounters.Kind.CPU),
                        tx.nextIds(IdCounters.Kind.RESOURCE, pool.capacity()),
                        firstCore)
                : PoolRow.Numbering.NONE;
        int id = (int) tx.nextId(IdCounters.Kind.POOL);
        return new PoolRow(
                id, pool.kind(), pool.node(), pool.index(), pool.capacity(), name, numbering, Drain.NONE, false);
    }

    /** Adds, resizes or, with a count of 0, removes a pool of licence tokens. */
    public static void setTokens(Transaction tx, String name, long count) {
        PoolRow pool = tx.nodes().everPoolsOf(Nodes.TOKEN_HOLDER).stream()
                .filter(old -> old.name().equals(name))
                .findFirst()
                .orElseGet(() -> create(tx, Pool.tokens(0, name, count), name, 0));
        tx.put(count == 0 ? pool.withRetired(true) : pool.present(0, count));
    }

    /** Alive also forgives failed launches and unknown runs. Anything else ends the node's jobs. */
    public static void declare(Transaction tx, NodeRow node, NodeStatus.Mode mode) {
        NodeStatus status = node.status().withMode(mode);
        if (mode == NodeStatus.Mode.ALIVE) {
            NodeStatus fresh = status.connected() ? status : status.withSilentSince(tx.now());
            tx.put(node.withStatus(fresh.withLaunches(NodeStatus.Launches.SOUND).withStrays(Set.of())));
            return;
        }
        endJobs(tx, tx.put(node.withStatus(status)));
        if (mode == NodeStatus.Mode.REMOVED) {
            tx.nodes().poolsOf(node.id()).forEach(pool -> tx.put(pool.withRetired(true)));
        }
    }

    /** For a node that is out of service. It is waited for only while it can answer. */
    static void endJobs(Transaction tx, NodeRow node) {
        String message =
                "Its node " + node.name() + " was declared " + node.status().state();
        for (JobRecord before : tx.jobs().onNode(node.id())) {
            // The nodes of a deploy or cosystem job are expected to go away.
            if (!before.requireRun().places().contains(node.id())
                    && node.status().mode() != NodeStatus.Mode.REMOVED) {
                continue;
            }
            UUID run = before.requireRun().uuid();
            Ending.Cause cause =
                    before.state() == JobState.TO_LAUNCH ? Ending.Cause.LAUNCH_FAILURE : Ending.Cause.NODE_FAILURE;
            tx.jobs().withRun(run).ifPresent(job -> JobFinisher.stop(tx, job, cause, message));
            if (!node.status().connected() || node.status().mode() == NodeStatus.Mode.REMOVED) {
                tx.jobs().withRun(run).ifPresent(job -> JobFinisher.giveUp(tx, job, id -> id == node.id()));
            }
        }
    }
}
