package dev.oarlock.server.agents;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Refusal.Kind;
import dev.oarlock.server.agents.Credentials.Credential;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.Secrets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.HandleCallback;
import org.jdbi.v3.core.statement.PreparedBatch;

/** Join tokens and the agents that have joined. Changes are durable when they return. */
public final class CredentialTables implements Credentials {
    /** An agent that has joined, and has not been revoked. */
    public record Member(String name, Trust trust, long joinedAt, List<String> nodes) {}

    private record Token(boolean login, Trust trust, long expiresAt, int usesLeft) {}

    private static final String NEW_TOKEN = " Get a new one with 'oar join-token' on the server.";

    private final Database database;
    private final InstantSource clock;

    public CredentialTables(Database database, InstantSource clock) {
        this.database = database;
        this.clock = clock;
    }

    /** Returns the token's secret, which is kept nowhere. */
    String issue(boolean login, Trust trust, long validSeconds, int uses, String administrator) {
        String secret = (login ? JoinToken.LOGIN_MARK : "") + Secrets.random();
        change(handle -> handle.execute(
                """
                INSERT INTO join_token (secret_hash, login, trusts_users, trusts_root, expires_at, uses_left, issued_by)
                VALUES (?, ?, ?, ?, ?, ?, ?)""",
                Secrets.hash(secret),
                login,
                trust.users(),
                trust.root(),
                now() + validSeconds,
                uses,
                administrator));
        return secret;
    }

    @Override
    public Optional<Credential> find(String secretHash) {
        return database.jdbi().withHandle(handle -> find(handle, secretHash));
    }

    private static Optional<Credential> find(Handle handle, String secretHash) {
        return handle.select("SELECT * FROM agent WHERE secret_hash = ? AND revoked_at IS NULL", secretHash)
                .map((row, context) -> new Credential(row.getString("name"), trust(row), nodes(handle, secretHash)))
                .findOne();
    }

    @Override
    public Credential join(String tokenHash, String secretHash, String name, List<String> nodes) {
        return change(handle -> {
            // An agent that tires of waiting asks again, and its first try may have got in since.
            Optional<Credential> joined = find(handle, secretHash);
            if (joined.isPresent()) {
                return joined.get();
            }
            Token token = token(handle, tokenHash);
            if (token.login() && !nodes.isEmpty()) {
                throw new Refusal(Kind.FORBIDDEN, "This token is for a login host, which may offer no node.");
            }
            if (handle.select("SELECT COUNT(*) FROM agent WHERE secret_hash = ?", secretHash)
                            .mapTo(int.class)
                            .one()
                    > 0) {
                throw new Refusal(
                        Kind.FORBIDDEN,
                        "The credential of " + name + " was revoked, and needs another token." + NEW_TOKEN);
            }
            checkFree(handle, name, nodes);
            handle.execute("UPDATE join_token SET uses_left = uses_left - 1 WHERE secret_hash = ?", tokenHash);
            handle.execute(
                    "INSERT INTO agent (secret_hash, name, trusts_users, trusts_root, joined_at) VALUES (?, ?, ?, ?, ?)",
                    secretHash,
                    name,
                    token.trust().users(),
                    token.trust().root(),
                    now());
            PreparedBatch batch = handle.prepareBatch("INSERT INTO agent_node (node_name, secret_hash) VALUES (?, ?)");
            nodes.forEach(node -> batch.add(node, secretHash));
            batch.execute();
            return new Credential(name, token.trust(), nodes);
        });
    }

    private Token token(Handle handle, String hash) {
        Token token = handle.select("SELECT * FROM join_token WHERE secret_hash = ?", hash)
                .map((row, context) -> new Token(
                        row.getBoolean("login"), trust(row), row.getLong("expires_at"), row.getInt("uses_left")))
                .findOne()
                .orElseThrow(
                        () -> new Refusal(Kind.FORBIDDEN, "The join token is unknown, or was revoked." + NEW_TOKEN));
        if (token.expiresAt() <= now()) {
            throw new Refusal(Kind.FORBIDDEN, "The join token has expired." + NEW_TOKEN);
        }
        if (token.usesLeft() <= 0) {
            throw new Refusal(Kind.FORBIDDEN, "The join token has been used as often as it may be." + NEW_TOKEN);
        }
        return token;
    }

    private static void checkFree(Handle handle, String name, List<String> nodes) {
        if (secretOf(handle, name).isPresent()) {
            throw new Refusal(
                    Kind.FORBIDDEN,
                    "An agent named " + name + " has already joined. If this host takes its place, run 'oar revoke "
                            + name + "' on the server first; if not, join with another --name.");
        }
        for (String node : nodes) {
            handle.select(
                            "SELECT name FROM agent_node n JOIN agent a ON a.secret_hash = n.secret_hash WHERE node_name = ?",
                            node)
                    .mapTo(String.class)
                    .findOne()
                    .ifPresent(holder -> {
                        throw new Refusal(
                                Kind.FORBIDDEN,
                                "The node " + node + " belongs to the agent " + holder
                                        + ". Give this one another name, or run 'oar revoke " + holder
                                        + "' on the server first.");
                    });
        }
    }

    /** The row stays, so that the same secret can never join again. */
    void revoke(List<String> names) {
        change(handle -> {
            for (String name : names) {
                String hash = secretOf(handle, name)
                        .orElseThrow(() -> new Refusal(
                                Kind.NOT_FOUND,
                                "no agent named " + Excerpt.of(name) + " has joined; 'oar agents' lists them"));
                handle.execute("DELETE FROM agent_node WHERE secret_hash = ?", hash);
                handle.execute("UPDATE agent SET revoked_at = ? WHERE secret_hash = ?", now(), hash);
            }
            return names.size();
        });
    }

    /** Returns how many of them could still be used. */
    int revokeTokens() {
        return change(handle -> {
            int usable = handle.execute("DELETE FROM join_token WHERE expires_at > ? AND uses_left > 0", now());
            handle.execute("DELETE FROM join_token");
            return usable;
        });
    }

    List<Member> members() {
        return database.jdbi()
                .withHandle(handle -> handle.select("SELECT * FROM agent WHERE revoked_at IS NULL ORDER BY name")
                        .map((row, context) -> new Member(
                                row.getString("name"),
                                trust(row),
                                row.getLong("joined_at"),
                                nodes(handle, row.getString("secret_hash"))))
                        .list());
    }

    private static Optional<String> secretOf(Handle handle, String name) {
        return handle.select("SELECT secret_hash FROM agent WHERE name = ? AND revoked_at IS NULL", name)
                .mapTo(String.class)
                .findOne();
    }

    private static List<String> nodes(Handle handle, String secretHash) {
        return handle.select("SELECT node_name FROM agent_node WHERE secret_hash = ? ORDER BY node_name", secretHash)
                .mapTo(String.class)
                .list();
    }

    private static Trust trust(ResultSet row) throws SQLException {
        return new Trust(row.getBoolean("trusts_users"), row.getBoolean("trusts_root"));
    }

    /** One at a time, which is enough because only the leader lets agents join. */
    private synchronized <T> T change(HandleCallback<T, RuntimeException> work) {
        return database.jdbi().withHandle(handle -> {
            T result = handle.inTransaction(work);
            database.sync(handle);
            return result;
        });
    }

    private long now() {
        return clock.instant().getEpochSecond();
    }
}
