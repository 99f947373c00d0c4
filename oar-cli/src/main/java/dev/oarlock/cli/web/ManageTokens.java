package dev.oarlock.cli.web;

import dev.oarlock.cli.agents.TokenLifetime;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.ApiTokens;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "token",
        description = "Print a new token for REST, or list and revoke yours.",
        footer = {
            "  curl -H \"Authorization: Bearer $(oar token)\" \"$(oar web --url)/api/v1/jobs\"",
            "  oar token --read-only --name prometheus --valid 365d",
            "  oar token --revoke 7"
        })
public final class ManageTokens extends ServerCommand {

    @Option(names = "--name", paramLabel = "NAME", description = "What it is for, as the list will show.")
    private String name = "";

    @Option(
            names = "--valid",
            paramLabel = "TIME",
            description = "How long it lasts, such as 12h or 365d (default: 90d).")
    private String valid = "90d";

    @Option(names = "--read-only", description = "It can change nothing.")
    private boolean readOnly;

    @Option(names = "--user", paramLabel = "USER", description = "For administrators: whom it acts for.")
    private @Nullable String user;

    @Option(
            names = "--delegate",
            description =
                    "For administrators: it acts for the user that each request names. CiGri cannot keep it secret: give that a certificate.")
    private boolean delegate;

    @Option(names = "--list", description = "List your tokens, or everyone's for an administrator.")
    private boolean list;

    @Option(names = "--revoke", paramLabel = "NUMBER", description = "End the token with this number in the list.")
    private @Nullable Long revoked;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        ApiTokens tokens = service().tokens();
        Caller caller = caller(session);
        if (revoked != null) {
            tokens.revoke(caller, revoked);
            session.println("Token " + revoked + " is revoked.");
        } else if (list) {
            return print(session, tokens.list(caller));
        } else if (readOnly && delegate) {
            throw Refusal.malformed("give --read-only or --delegate, not both");
        } else {
            ApiToken.Scope scope =
                    readOnly ? ApiToken.Scope.READ : delegate ? ApiToken.Scope.DELEGATE : ApiToken.Scope.WRITE;
            session.println(tokens.issue(
                    caller, user == null ? caller.user() : user, name, scope, TokenLifetime.seconds(valid)));
        }
        return RelayCommand.exit(0);
    }

    private static CompletableFuture<Integer> print(Session session, List<ApiToken> tokens) {
        return Columns.print(
                session,
                List.of("Number", "User", "Scope", "Expires", "Name"),
                tokens.stream()
                        .map(token -> List.of(
                                token.id(),
                                token.userName(),
                                token.scope().name().toLowerCase(Locale.ROOT),
                                Dates.text(
                                        token.expiresAt(), session.invocation().zone()),
                                token.name())),
                "there are no tokens");
    }
}
