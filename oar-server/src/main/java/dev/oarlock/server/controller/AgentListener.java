package dev.oarlock.server.controller;

import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.agent.HealthReport;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.UsageReport;
import java.util.List;

/**
 * Hears from the nodes, on the port's threads, and must not block. The calls about one node never overlap and come in
 * order: connected, its reports, disconnected. An agent is only ever heard about its own nodes.
 */
public interface AgentListener {
    void connected(Hello hello);

    /** Whether some job may have run after a backup that was restored. */
    default boolean isRestored() {
        return false;
    }

    void reported(RunReport report);

    default void measured(UsageReport report) {}

    default void checked(HealthReport report) {}

    default void cached(CacheReport report) {}

    void disconnected(List<String> nodes);
}
