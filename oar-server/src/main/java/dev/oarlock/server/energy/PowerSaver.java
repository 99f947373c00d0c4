package dev.oarlock.server.energy;

import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.config.PlanningSettings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.State;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Powers idle nodes down, and wakes them in time for the work that the forecast puts on them. A node is marked as
 * asleep before it is switched off, so no job starts on it meanwhile. Its agent's return is what marks it as awake.
 */
public final class PowerSaver {
    private static final Duration PERIOD = Duration.ofSeconds(2);

    private final Controller controller;
    private final Supplier<Forecast> forecast;
    private final PlanningSettings settings;
    private final Map<Integer, Long> quietSince = new ConcurrentHashMap<>();
    private final Map<Integer, Long> wokenAt = new HashMap<>();

    public PowerSaver(Controller controller, Supplier<Forecast> forecast, PlanningSettings settings) {
        this.controller = controller;
        this.forecast = forecast;
        this.settings = settings;
        if (settings.energy().isOn()) {
            // A short job can come and go between two checks.
            controller.onCommit(commit -> commit.rows()
                    .runs()
                    .forEach(run -> run.nodes().forEach(node -> quietSince.put(node, controller.now()))));
        }
    }

    public void schedule(Routines routines) {
        if (settings.energy().isOn()) {
            PowerSwitch commands = new SiteCommands(
                    settings.energy(),
                    failure -> controller.change(tx -> tx.siteEvent("POWER_COMMAND_FAILED", failure)));
            routines.every("energy saving", PERIOD, () -> check(commands));
        } else {
            // Nothing would wake them, so no job may count on them.
            controller.change(tx -> tx.nodes()
                    .all()
                    .forEach(node -> tx.put(node.withStatus(node.status().withAsleep(false)))));
        }
    }

    /** Returns when what it has decided is stored, and the switch has been told. */
    public synchronized void check(PowerSwitch power) {
        Map<Integer, Long> firstUse = forecast.get().firstUse();
        State state = controller.committed().state();
        long now = controller.now();
        remember(state, now);
        PowerPlan plan = PowerPlan.of(state, firstUse, new PowerPlan.SwitchTimes(quietSince, wokenAt), settings, now);
        if (plan.sleep().isEmpty() && plan.wake().isEmpty() && plan.stuck().isEmpty()) {
            return;
        }
        List<String> asleep = controller.decide(tx -> store(tx, plan)).join();
        plan.wake().forEach(node -> wokenAt.put(node.id(), now));
        Stream.of(plan.sleep(), plan.stuck()).flatMap(List::stream).forEach(node -> quietSince.put(node.id(), now));
        if (!asleep.isEmpty()) {
            power.sleep(asleep);
        }
        if (!plan.wake().isEmpty()) {
            power.wake(plan.wake().stream().map(NodeRow::name).toList());
        }
    }

    private void remember(State state, long now) {
        for (NodeRow node : state.nodes().all()) {
            boolean cameUp = !node.status().asleep() && wokenAt.remove(node.id()) != null;
            boolean goingDown = node.status().asleep() && node.status().connected();
            if (cameUp || !(goingDown || PowerPlan.isIdle(state, node))) {
                quietSince.put(node.id(), now);
            }
            quietSince.putIfAbsent(node.id(), now);
        }
    }

    /** Returns the nodes that are still idle, and now count as asleep. */
    private static List<String> store(Transaction tx, PowerPlan plan) {
        plan.stuck().forEach(node -> giveUp(tx, tx.nodes().node(node.id())));
        plan.wake().forEach(node -> tx.event(node, "WAKEUP_NODE", "is being powered on"));
        List<NodeRow> idle = plan.sleep().stream()
                .map(node -> tx.nodes().node(node.id()))
                .filter(node -> PowerPlan.isIdle(tx.state(), node))
                .toList();
        idle.forEach(node ->
                tx.event(tx.put(node.withStatus(node.status().withAsleep(true))), "HALT_NODE", "is being powered off"));
        return idle.stream().map(NodeRow::name).toList();
    }

    /** One that stayed on takes jobs again. One that stayed off is Suspected, and the plan goes round it. */
    private static void giveUp(Transaction tx, NodeRow node) {
        NodeStatus status = node.status().withAsleep(false);
        if (node.status().asleep() && status.connected()) {
            tx.event(tx.put(node.withStatus(status)), "HALT_FAILED", "did not power off");
        } else if (node.status().asleep()) {
            tx.event(tx.put(node.withStatus(status.withSilentSince(tx.now()))), "WAKEUP_FAILED", "did not come up");
        }
    }
}
