package dev.oarlock.server.service;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.store.ApiTokenTable;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.Secrets;
import java.util.List;
import java.util.Optional;

/** The secrets that REST and the web page know their callers by. Every method blocks on the database. */
public final class ApiTokens {
    private static final String PREFIX = "oar_";
    private static final int MOST_FOR_ONE_USER = 100;
    private static final int LONGEST_NAME = 255;

    private final ApiTokenTable table;
    private final Controller controller;

    ApiTokens(Database database, Controller controller) {
        this.table = new ApiTokenTable(database, controller::now);
        this.controller = controller;
    }

    /** Returns the secret, which cannot be read again. */
    public String issue(Caller caller, String user, String name, ApiToken.Scope scope, long seconds) {
        if (!user.equals(caller.user()) || scope == ApiToken.Scope.DELEGATE) {
            caller.checkAdministrator("make a token that acts for other users");
        }
        if (user.isBlank() || user.length() > LONGEST_NAME || name.length() > LONGEST_NAME) {
            throw Refusal.malformed("a token's user has 1 to 255 characters, and its name at most 255");
        }
        String secret = PREFIX + Secrets.random();

        synchronized (this) {
            if (table.ofUser(user).size() >= MOST_FOR_ONE_USER) {
                throw Refusal.pastLimit(user + " has reached the limit of " + MOST_FOR_ONE_USER
                        + " tokens; end one with: oar token --revoke ID");
            }
            table.add(Secrets.hash(secret), user, name, scope, seconds);
        }
        if (!user.equals(caller.user()) || scope == ApiToken.Scope.DELEGATE) {
            controller.change(tx -> tx.audit(caller.user(), "issue token", user, scope + " " + name));
        }
        return secret;
    }

    /** The caller's own, or everyone's for an administrator. */
    public List<ApiToken> list(Caller caller) {
        return caller.administrator() ? table.all() : table.ofUser(caller.user());
    }

    public void revoke(Caller caller, long id) {
        ApiToken token = list(caller).stream()
                .filter(each -> each.id() == id)
                .findFirst()
                .orElseThrow(() -> Refusal.notFound("you have no token " + id + "; oar token --list shows yours"));
        table.delete(id);
        if (!token.userName().equals(caller.user())) {
            controller.change(tx -> tx.audit(caller.user(), "revoke token", token.userName(), token.name()));
        }
    }

    /** Empty for one that is unknown, revoked or past its time. */
    public Optional<ApiToken> find(String secret) {
        return table.withHash(Secrets.hash(secret));
    }
}
