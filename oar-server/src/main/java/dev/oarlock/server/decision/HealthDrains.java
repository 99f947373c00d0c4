package dev.oarlock.server.decision;

import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.PoolRow;
import java.util.List;
import java.util.stream.Collectors;

/** Drains what fails its health checks, and lifts those drains and no others. */
public final class HealthDrains {
    private static final int MOST_REASONS = 5;

    private HealthDrains() {}

    /** The faults are all that the node has now. */
    public static void take(Transaction tx, String name, List<Fault> faults) {
        tx.nodes().named(name).ifPresent(node -> {
            Drain drain = with(node.status().drain(), faults, "");
            if (!drain.equals(node.status().drain())) {
                tx.put(node.withStatus(node.status().withDrain(drain)));
            }
            tx.nodes().poolsOf(node.id()).stream()
                    .filter(pool -> pool.kind() == Pool.Kind.GPU)
                    .forEach(gpu -> take(tx, node, gpu, with(gpu.drain(), faults, gpu.name())));
        });
    }

    private static void take(Transaction tx, NodeRow node, PoolRow gpu, Drain drain) {
        if (drain.equals(gpu.drain())) {
            return;
        }
        tx.put(gpu.withDrain(drain));
        String label = "GPU " + gpu.index() + " of " + node.name();
        if (drain.byHealth() == null) {
            tx.event(node, "GPU_RECOVERED", label + " passes its health checks again");
            return;
        }
        String message = label + " is drained: " + drain.byHealth();
        tx.event(node, "GPU_FAULT", message);
        // Its jobs go on, but their owners should know that the results may be wrong.
        for (JobRecord job : tx.jobs().onNode(node.id())) {
            if (job.requireRun().grants().stream().anyMatch(grant -> grant.pool() == gpu.id())) {
                tx.event(job, "GPU_FAULT", message);
            }
        }
    }

    private static Drain with(Drain drain, List<Fault> faults, String gpu) {
        return drain.withByHealth(faults.stream()
                .filter(fault -> fault.gpu().equals(gpu))
                .map(Fault::reason)
                .limit(MOST_REASONS)
                .collect(Collectors.joining("; ")));
    }
}
