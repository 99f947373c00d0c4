package dev.oarlock.server.controller;

import dev.oarlock.core.agent.HealthReport;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.server.decision.AgentConnections;
import dev.oarlock.server.decision.HealthDrains;
import dev.oarlock.server.decision.RunReports;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Turns what agents report into decisions for the controller. */
public class NodeEvents implements AgentListener {
    private final Controller controller;
    /** Only a restore makes such jobs, so once there are none there is no need to look again. */
    private boolean restored = true;

    public NodeEvents(Controller controller) {
        this.controller = controller;
    }

    @Override
    public void connected(Hello hello) {
        Map<String, List<RunReport>> reports = hello.reports().stream().collect(Collectors.groupingBy(RunReport::node));
        // One decision, so that no cycle sees only some of an agent's nodes.
        controller.change(tx -> {
            for (Hello.OfferedNode node : hello.nodes()) {
                AgentConnections.connected(
                        tx, node, reports.getOrDefault(node.hardware().name(), List.of()));
            }
        });
    }

    @Override
    public void reported(RunReport report) {
        controller.change(tx -> RunReports.take(tx, report));
    }

    @Override
    public void checked(HealthReport report) {
        controller.change(tx -> HealthDrains.take(tx, report.node(), report.faults()));
    }

    @Override
    public void disconnected(List<String> nodes) {
        controller.change(tx -> nodes.forEach(node -> AgentConnections.lost(tx, node)));
    }

    @Override
    public synchronized boolean isRestored() {
        restored = restored
                && controller.committed().state().jobs().all().stream()
                        .anyMatch(job -> job.standing().restored());
        return restored;
    }
}
