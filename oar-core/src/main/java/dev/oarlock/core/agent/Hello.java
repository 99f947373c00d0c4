package dev.oarlock.core.agent;

import dev.oarlock.core.cluster.Hardware;
import java.util.List;

/**
 * All that an agent has and runs. A run that is not among the reports is not on these nodes: it never arrived, or it
 * was lost with the spool. Sending its {@code Launch} again is safe only if it was never reported RUNNING.
 *
 * @param nodes empty for a login host
 */
public record Hello(List<OfferedNode> nodes, List<RunReport> reports) implements FromAgent {
    public Hello {
        nodes = List.copyOf(nodes);
        reports = List.copyOf(reports);
    }

    public List<String> names() {
        return nodes.stream().map(node -> node.hardware().name()).toList();
    }

    /**
     * One node of the agent.
     *
     * @param virtual whether the hardware was declared and not found
     * @param unenforced the limits that a job here can overstep, among {@code cores}, {@code memory} and {@code gpus}
     * @param faults what the health checks find now, so that no job is sent before the server knows
     */
    public record OfferedNode(Hardware hardware, boolean virtual, List<String> unenforced, List<Fault> faults) {
        public OfferedNode {
            unenforced = List.copyOf(unenforced);
            faults = List.copyOf(faults);
        }

        public OfferedNode(Hardware hardware, boolean virtual, List<String> unenforced) {
            this(hardware, virtual, unenforced, List.of());
        }
    }
}
