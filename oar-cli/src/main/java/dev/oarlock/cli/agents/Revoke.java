package dev.oarlock.cli.agents;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.agents.Enrolment;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "revoke",
        description = "Shut a host out of the cluster, or make the join tokens useless.",
        footer = {
            "  oar revoke gpu7        its agent is cut off now, and needs a new token to come back",
            "  oar revoke --tokens    no more hosts can join; those that have joined stay"
        })
public final class Revoke extends ServerCommand {

    @Option(names = "--tokens", description = "Revoke every join token.")
    private boolean tokens;

    @Parameters(paramLabel = "AGENT", description = "As 'oar agents' lists it.")
    private @Nullable List<String> agents;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (agents == null && !tokens) {
            throw Refusal.malformed("name an agent, as 'oar agents' lists them, or give --tokens");
        }
        Enrolment enrolment = server().enrolment();
        Caller caller = caller(session);
        if (agents != null) {
            enrolment.revoke(caller, agents);
            agents.forEach(agent -> session.println("Revoked " + agent + "."));
        }
        if (tokens) {
            session.println("Join tokens revoked: " + enrolment.revokeTokens(caller) + ".");
        }
        return RelayCommand.exit(0);
    }
}
