package dev.oarlock.server.energy;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.server.config.PlanningSettings;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Which nodes to switch now.
 *
 * @param stuck those that were switched long ago, and have not followed
 */
record PowerPlan(List<NodeRow> sleep, List<NodeRow> wake, List<NodeRow> stuck) {
    /** On top of the time to wake, for the time between two checks. */
    private static final long MARGIN = 30;

    /**
     * What the tables do not keep, by node. A new server starts without it, and is only slower to switch.
     *
     * @param quietSince when it was last used, found out of service or told to sleep
     * @param wokenAt when it was told to wake, until it has come up or is given up
     */
    record SwitchTimes(Map<Integer, Long> quietSince, Map<Integer, Long> wokenAt) {}

    /** {@code firstUse} is when the first work that is planned on each node begins. */
    static PowerPlan of(
            State state, Map<Integer, Long> firstUse, SwitchTimes memory, PlanningSettings settings, long now) {
        long lead = settings.wakeSeconds() + MARGIN;
        long sleepAfter = settings.energy().sleepAfter();
        PowerPlan plan = new PowerPlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        List<NodeRow> sleepers = new ArrayList<>();
        int spare = -settings.energy().keepAwake();
        for (NodeRow node : state.nodes().all()) {
            NodeStatus status = node.status();
            long untilUse = firstUse.getOrDefault(node.id(), Long.MAX_VALUE) - now;
            long quiet = now - memory.quietSince().getOrDefault(node.id(), now);
            Long woken = memory.wokenAt().get(node.id());
            if (isIdle(state, node)) {
                spare++;
                // It is not worth it unless the node stays off for a while.
                if (maySleep(node) && quiet >= sleepAfter && untilUse > sleepAfter + 2 * lead) {
                    plan.sleep.add(node);
                }
            } else if (status.asleep() && status.connected()) {
                // It is on its way down, and would miss a call to wake.
                if (quiet >= lead) {
                    plan.stuck.add(node);
                }
            } else if (status.asleep() && woken != null) {
                spare++;
                if (now - woken >= 2 * lead) {
                    plan.stuck.add(node);
                }
            } else if (status.asleep() && (untilUse <= lead || !maySleep(node))) {
                spare++;
                plan.wake.add(node);
            } else if (status.availability() == Node.Availability.ASLEEP) {
                sleepers.add(node);
            }
        }
        sleepers.stream().limit(Math.max(0, -spare)).forEach(plan.wake::add);
        // A node that is still waking is no use to a new job, but will be. The first nodes stay on, as jobs go there
        // first.
        plan.sleep
                .subList(0, Math.max(0, plan.sleep.size() - Math.max(0, spare)))
                .clear();
        return plan;
    }

    static boolean isIdle(State state, NodeRow node) {
        return node.status().availability() == Node.Availability.UP
                && !state.jobs().anyOnNode(node.id());
    }

    private static boolean maySleep(NodeRow node) {
        return !"NO".equalsIgnoreCase(node.planned(0).property("power_saving"));
    }
}
