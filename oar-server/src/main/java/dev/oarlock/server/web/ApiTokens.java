package dev.oarlock.server.web;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Sql;
import dev.oarlock.wire.link.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The secrets that REST and the web page know their callers by. Every method blocks on the database. */
public final class ApiTokens {
    private static final String PREFIX = "oar_";
    private static final int MOST_FOR_ONE_USER = 100;
    private static final int LONGEST_NAME = 255;

    public enum Scope {
        READ,
        WRITE,
        /** For a grid's server, which submits for the user that each request names. */
        DELEGATE
    }

    /** All that is kept of a token, but for the hash of its secret. */
    public record Token(long id, String user, String name, Scope scope, long issuedAt, long expiresAt) {}

    private final Database database;
    private final Controller controller;

    ApiTokens(Database database, Controller controller) {
        this.database = database;
        this.controller = controller;
    }

    /** Returns the secret, which cannot be read again. */
    public String issue(Caller caller, String user, String name, Scope scope, long seconds) {
        if (!user.equals(caller.user()) || scope == Scope.DELEGATE) {
            caller.checkAdministrator("make a token that acts for other users");
        }
        if (user.isBlank() || user.length() > LONGEST_NAME || name.length() > LONGEST_NAME) {
            throw Refusal.malformed("a token's user has 1 to 255 characters, and its name at most 255");
        }
        String secret = PREFIX + Secrets.random();
        long now = controller.now();
        synchronized (this) {
            if (select("user_name = ?", user).size() >= MOST_FOR_ONE_USER) {
                throw new Refusal(
                        Refusal.Kind.LIMIT,
                        user + " has reached the limit of " + MOST_FOR_ONE_USER
                                + " tokens; end one with: oar token --revoke ID");
            }
            write("DELETE FROM api_token WHERE expires_at <= ?", now);
            write(
                    Sql.insert("api_token", "secret_hash, user_name, name, scope, issued_at, expires_at"),
                    Secrets.hash(secret),
                    user,
                    name,
                    scope.name(),
                    now,
                    now + seconds);
        }
        if (!user.equals(caller.user()) || scope == Scope.DELEGATE) {
            controller.change(tx -> tx.audit(caller.user(), "issue token", user, scope + " " + name));
        }
        return secret;
    }

    /** The caller's own, or everyone's for an administrator. */
    public List<Token> list(Caller caller) {
        return caller.administrator() ? select("id > ?", 0) : select("user_name = ?", caller.user());
    }

    public void revoke(Caller caller, long id) {
        Token token = list(caller).stream()
                .filter(each -> each.id() == id)
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        Refusal.Kind.NOT_FOUND, "you have no token " + id + "; oar token --list shows yours"));
        write("DELETE FROM api_token WHERE id = ?", id);
        if (!token.user().equals(caller.user())) {
            controller.change(tx -> tx.audit(caller.user(), "revoke token", token.user(), token.name()));
        }
    }

    /** Empty for one that is unknown, revoked or past its time. */
    Optional<Token> find(String secret) {
        return select("secret_hash = ?", Secrets.hash(secret)).stream().findFirst();
    }

    private void write(String sql, Object... values) {
        database.jdbi().useHandle(handle -> {
            handle.execute(sql, values);
            database.sync(handle);
        });
    }

    private List<Token> select(String condition, Object value) {
        List<Token> tokens = new ArrayList<>();
        database.jdbi()
                .useHandle(handle -> Sql.each(
                        handle,
                        "SELECT * FROM api_token WHERE expires_at > ? AND " + condition + " ORDER BY id",
                        List.of(controller.now(), value),
                        row -> tokens.add(new Token(
                                row.getLong("id"),
                                row.getString("user_name"),
                                row.getString("name"),
                                Scope.valueOf(row.getString("scope")),
                                row.getLong("issued_at"),
                                row.getLong("expires_at")))));
        return tokens;
    }
}
