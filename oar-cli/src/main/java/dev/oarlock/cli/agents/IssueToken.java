package dev.oarlock.cli.agents;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.agents.Enrolment;
import dev.oarlock.server.identity.Trust;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "join-token",
        description = "Print a token with which hosts join this cluster.",
        footer = {
            "  oar join-token                                    for compute hosts, for a day",
            "  oar join-token --login --uses 1                   for one login host",
            "  oar join-token | ssh gpu7 oar agent --join -      keeps the token off the command line"
        })
public final class IssueToken extends ServerCommand {

    @Option(names = "--login", description = "For login hosts, which forward every user's commands and run no jobs.")
    private boolean login;

    @Option(
            names = "--trust-users",
            description = "Take commands from every user of a compute host, not only from those with a job there.")
    private boolean trustUsers;

    @Option(names = "--trust-root", description = "Make root on the host an administrator of the cluster.")
    private boolean trustRoot;

    @Option(
            names = "--valid",
            paramLabel = "TIME",
            description = "How long it can be used, such as 30m or 7d (default: 1d).")
    private String valid = "1d";

    @Option(names = "--uses", paramLabel = "N", description = "How many hosts can join with it (default: any number).")
    private int uses = Integer.MAX_VALUE;

    @Option(
            names = "--server",
            split = ",",
            paramLabel = "HOST[:PORT]",
            description = "Where agents dial, standbys included (default: this host).")
    private @Nullable List<String> servers;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (uses < 1) {
            throw Refusal.malformed("--uses must be 1 or more");
        }
        Enrolment.Terms terms = new Enrolment.Terms(
                login,
                new Trust(login || trustUsers, trustRoot),
                TokenLifetime.seconds(valid),
                uses,
                servers == null ? List.of() : servers);
        JoinToken token = server().enrolment().token(caller(session), terms);
        session.println(token.text());
        session.notice("on each host, as root, run: oar agent --join TOKEN. It will dial "
                + token.servers().stream().map(Object::toString).collect(Collectors.joining(" or ")));
        return RelayCommand.exit(0);
    }
}
