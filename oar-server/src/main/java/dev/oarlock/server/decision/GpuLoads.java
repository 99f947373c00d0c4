package dev.oarlock.server.decision;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.PoolRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells the planner how busy a node's GPUs really are. */
public final class GpuLoads {
    private GpuLoads() {}

    public static void take(Transaction tx, String name, List<UsageReport.GpuLoad> loads) {
        tx.nodes().named(name).ifPresent(node -> {
            Map<Integer, Long> held = new HashMap<>();
            for (JobRecord job : tx.jobs().onNode(node.id())) {
                // A container's share is held already.
                if (job.requireRun().parent() == null) {
                    job.requireRun().grants().forEach(grant -> held.merge(grant.pool(), grant.amount(), Long::sum));
                }
            }
            for (PoolRow pool : tx.nodes().poolsOf(node.id())) {
                for (UsageReport.GpuLoad load : loads) {
                    Double busy = load.busy();
                    if (busy != null && load.uuid().equals(pool.name())) {
                        tx.context()
                                .changeHints(
                                        hints -> hints.measured(pool.id(), busy, held.getOrDefault(pool.id(), 0L)));
                    }
                }
            }
        });
    }
}
