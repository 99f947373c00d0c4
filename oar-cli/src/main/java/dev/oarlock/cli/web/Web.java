package dev.oarlock.cli.web;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.ApiTokens;
import dev.oarlock.server.web.WebServer;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "web",
        description = "Print a link that opens the cluster's web page, read-only and for a week.",
        footer = {"  xdg-open \"$(oar web)\"", "  curl \"$(oar web --url)/health\""})
public final class Web extends ServerCommand {
    private static final String NAME = "oar web";
    private static final long WEEK = 7 * 86_400;
    private static final int MOST_LINKS = 20;

    @Option(names = "--url", description = "Print only the address, with no token in it.")
    private boolean bare;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        WebServer web = server().web();
        String url = web.url();
        // What follows a # is never sent, so the token reaches no proxy's log.
        session.println(bare ? url : url + "/#token=" + token(service().tokens(), caller(session)));
        return RelayCommand.exit(0);
    }

    /** The oldest links make room, so that asking often never meets the limit on tokens. */
    private static String token(ApiTokens tokens, Caller caller) {
        List<ApiToken> links = tokens.list(caller).stream()
                .filter(token ->
                        token.userName().equals(caller.user()) && token.name().equals(NAME))
                .toList();
        links.stream()
                .limit(Math.max(0, links.size() + 1 - MOST_LINKS))
                .forEach(old -> tokens.revoke(caller, old.id()));
        return tokens.issue(caller, caller.user(), NAME, ApiToken.Scope.READ, WEEK);
    }
}
