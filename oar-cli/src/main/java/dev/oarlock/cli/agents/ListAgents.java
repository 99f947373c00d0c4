package dev.oarlock.cli.agents;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.agents.Enrolment;
import dev.oarlock.server.identity.Credentials;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(name = "agents", description = "List the hosts that have joined with a token.", footer = "  oar agents")
public final class ListAgents extends ServerCommand {

    @Override
    public CompletableFuture<Integer> run(Session session) {
        ZoneId zone = session.invocation().zone();
        return Columns.print(
                session,
                List.of("AGENT", "CONNECTED", "NODES", "JOINED", "SPEAKS FOR"),
                server().enrolment().list(caller(session)).stream().map(agent -> row(agent, zone)),
                "no host has joined; start with: oar join-token");
    }

    private static List<?> row(Enrolment.Listed agent, ZoneId zone) {
        Credentials.JoinedAgent member = agent.member();
        String speaksFor = (member.trust().users() ? "every user" : "its jobs' owners")
                + (member.trust().root() ? ", root" : "");
        return List.of(
                member.name(),
                agent.connected() ? "yes" : "no",
                member.nodes().size(),
                Dates.text(member.joinedAt(), zone),
                speaksFor);
    }
}
