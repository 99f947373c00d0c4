package dev.oarlock.cli.agents;

import dev.oarlock.cli.backend.Backend;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.agents.Enrolment;
import dev.oarlock.server.identity.Credentials;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(name = "agents", description = "List the hosts that have joined with a token.", footer = "  oar agents")
public final class ListAgents implements RelayCommand {
    private final Backend backend;

    public ListAgents(Backend backend) {
        this.backend = backend;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        List<Enrolment.Listed> agents = backend.server().enrolment().list(backend.caller(session));
        if (agents.isEmpty()) {
            session.notice("no host has joined; start with: oar join-token");
            return RelayCommand.exit(0);
        }
        int width = agents.stream()
                .mapToInt(agent -> agent.member().name().length())
                .reduce("AGENT".length(), Math::max);
        String layout = "%-" + width + "s  %-9s  %-5s  %-19s  %s";
        session.println(String.format(Locale.ROOT, layout, "AGENT", "CONNECTED", "NODES", "JOINED", "SPEAKS FOR"));
        for (Enrolment.Listed agent : agents) {
            Credentials.JoinedAgent member = agent.member();
            session.println(String.format(
                    Locale.ROOT,
                    layout,
                    member.name(),
                    agent.connected() ? "yes" : "no",
                    member.nodes().size(),
                    Dates.text(member.joinedAt(), session.invocation().zone()),
                    (member.trust().users() ? "every user" : "its jobs' owners")
                            + (member.trust().root() ? ", root" : "")));
        }
        return RelayCommand.exit(0);
    }
}
