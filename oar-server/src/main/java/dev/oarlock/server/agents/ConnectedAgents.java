package dev.oarlock.server.agents;

import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.HealthReport;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.AgentListener;
import dev.oarlock.wire.link.Link;
import java.net.ProtocolException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which connection speaks for which node. The listener is called under this lock, so that it never hears from a
 * connection that a newer one has replaced.
 */
final class ConnectedAgents {
    /** One connection of an admitted agent. */
    static final class ConnectedAgent {
        final String agent;
        final Set<String> nodes;
        final Link<FromAgent, ToAgent> link;

        ConnectedAgent(String agent, List<String> nodes, Link<FromAgent, ToAgent> link) {
            this.agent = agent;
            this.nodes = new LinkedHashSet<>(nodes);
            this.link = link;
        }

        private void checkOwns(String node) throws ProtocolException {
            if (!nodes.contains(node)) {
                throw new ProtocolException("a message about a node that is not one of " + agent + "'s");
            }
        }
    }

    private final AgentListener listener;
    private final Map<String, ConnectedAgent> byNode = new ConcurrentHashMap<>();
    private final Set<ConnectedAgent> members = new HashSet<>();

    ConnectedAgents(AgentListener listener) {
        this.listener = listener;
    }

    @Nullable
    ConnectedAgent of(String node) {
        return byNode.get(node);
    }

    /** An agent may take its nodes over from its own stale connection, but not from another agent. */
    void checkFree(String agent, Iterable<String> nodes) {
        for (String node : nodes) {
            ConnectedAgent holder = byNode.get(node);
            if (holder != null && !holder.agent.equals(agent)) {
                throw Refusal.unavailable(
                        "The node " + node + " is served by the agent " + holder.agent + ". Stop one of the two.");
            }
        }
    }

    synchronized void add(ConnectedAgent member, Hello hello) throws ProtocolException {
        if (!hello.names().equals(List.copyOf(member.nodes))) {
            throw new ProtocolException("other nodes than " + member.agent + " was admitted with");
        }
        for (RunReport report : hello.reports()) {
            member.checkOwns(report.node());
        }
        checkFree(member.agent, member.nodes);
        for (String node : member.nodes) {
            ConnectedAgent stale = byNode.get(node);
            if (stale != null) {
                remove(stale);
            }
        }
        members.add(member);
        member.nodes.forEach(node -> byNode.put(node, member));
        listener.connected(hello);
    }

    synchronized void deliver(ConnectedAgent member, FromAgent message) throws ProtocolException {
        if (!members.contains(member)) {
            return;
        }
        if (message instanceof RunReport report) {
            member.checkOwns(report.node());
            listener.reported(report);
        } else if (message instanceof UsageReport report) {
            member.checkOwns(report.node());
            listener.measured(report);
        } else if (message instanceof HealthReport report) {
            member.checkOwns(report.node());
            listener.checked(report);
        } else if (message instanceof CacheReport report) {
            member.checkOwns(report.node());
            listener.cached(report);
        } else {
            throw new ProtocolException("a second Hello");
        }
    }

    synchronized void remove(ConnectedAgent member) {
        member.link.close();
        if (members.remove(member)) {
            member.nodes.forEach(byNode::remove);
            listener.disconnected(List.copyOf(member.nodes));
        }
    }

    /** Only closes the links. Their own threads then tell the listener, which may be the caller's queue. */
    synchronized void disconnect(Predicate<ConnectedAgent> which) {
        members.stream().filter(which).forEach(member -> member.link.close());
    }

    boolean isRestored() {
        return listener.isRestored();
    }
}
