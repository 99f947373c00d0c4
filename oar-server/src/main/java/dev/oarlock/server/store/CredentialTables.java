package dev.oarlock.server.store;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Credentials;
import dev.oarlock.server.identity.Credentials.Credential;
import dev.oarlock.server.identity.Trust;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.Secrets;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;

/** Join tokens and the agents that have joined. Changes are durable when they return. */
public final class CredentialTables implements Credentials {
    private static final RecordTable<JoinTokenRow> TOKENS = RecordTable.of("join_token", JoinTokenRow.class);
    private static final RecordTable<AgentRow> AGENTS = RecordTable.of("agent", AgentRow.class);
    private static final RecordTable<AgentNode> NODES = RecordTable.of("agent_node", AgentNode.class);

    record JoinTokenRow(
            String secretHash, boolean login, @Nested Trust trust, long expiresAt, int usesLeft, String issuedBy) {}

    record AgentRow(String secretHash, String name, @Nested Trust trust, long joinedAt) {}

    record AgentNode(String nodeName, String secretHash) {}

    private static final String NEW_TOKEN = " Get a new one with 'oar join-token' on the server.";

    private final Database database;
    private final InstantSource clock;

    public CredentialTables(Database database, InstantSource clock) {
        this.database = database;
        this.clock = clock;
    }

    /** Returns the token's secret, which is kept nowhere. */
    public String issue(boolean login, Trust trust, long validSeconds, int uses, String administrator) {
        String secret = (login ? JoinToken.LOGIN_MARK : "") + Secrets.random();
        JoinTokenRow token =
                new JoinTokenRow(Secrets.hash(secret), login, trust, now() + validSeconds, uses, administrator);
        return change(handle -> {
            TOKENS.insert(new SqlWriter(handle), List.of(token));
            return secret;
        });
    }

    @Override
    public Optional<Credential> find(String secretHash) {
        return database.jdbi().withHandle(handle -> find(handle, secretHash));
    }

    private static Optional<Credential> find(Handle handle, String secretHash) {
        return AGENTS.where(handle, "secret_hash = ? AND revoked_at IS NULL", secretHash).stream()
                .findFirst()
                .map(agent -> new Credential(agent.name(), agent.trust(), nodes(handle, secretHash)));
    }

    @Override
    public Credential join(String tokenHash, String secretHash, String name, List<String> nodes) {
        return change(handle -> {
            // An agent that tires of waiting asks again, and its first try may have got in since.
            Optional<Credential> joined = find(handle, secretHash);
            if (joined.isPresent()) {
                return joined.get();
            }
            JoinTokenRow token = token(handle, tokenHash);
            if (token.login() && !nodes.isEmpty()) {
                throw Refusal.forbidden("This token is for a login host, which may offer no node.");
            }
            if (!AGENTS.where(handle, "secret_hash = ?", secretHash).isEmpty()) {
                throw Refusal.forbidden(
                        "The credential of " + name + " was revoked, and needs another token." + NEW_TOKEN);
            }
            checkFree(handle, name, nodes);
            handle.execute("UPDATE join_token SET uses_left = uses_left - 1 WHERE secret_hash = ?", tokenHash);
            AGENTS.insert(new SqlWriter(handle), List.of(new AgentRow(secretHash, name, token.trust(), now())));
            NODES.insert(
                    new SqlWriter(handle),
                    nodes.stream().map(node -> new AgentNode(node, secretHash)).toList());
            return new Credential(name, token.trust(), nodes);
        });
    }

    private JoinTokenRow token(Handle handle, String hash) {
        JoinTokenRow token = TOKENS.where(handle, "secret_hash = ?", hash).stream()
                .findFirst()
                .orElseThrow(() -> Refusal.forbidden("The join token is unknown, or was revoked." + NEW_TOKEN));
        if (token.expiresAt() <= now()) {
            throw Refusal.forbidden("The join token has expired." + NEW_TOKEN);
        }
        if (token.usesLeft() <= 0) {
            throw Refusal.forbidden("The join token has been used as often as it may be." + NEW_TOKEN);
        }
        return token;
    }

    private static void checkFree(Handle handle, String name, List<String> nodes) {
        if (secretOf(handle, name).isPresent()) {
            throw Refusal.forbidden(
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
                        throw Refusal.forbidden("The node " + node + " belongs to the agent " + holder
                                + ". Give this one another name, or run 'oar revoke " + holder
                                + "' on the server first.");
                    });
        }
    }

    /** The row stays, so that the same secret can never join again. */
    public void revoke(List<String> names) {
        change(handle -> {
            for (String name : names) {
                String hash = secretOf(handle, name)
                        .orElseThrow(() -> Refusal.notFound(
                                "no agent named " + Excerpt.of(name) + " has joined; 'oar agents' lists them"));
                handle.execute("DELETE FROM agent_node WHERE secret_hash = ?", hash);
                handle.execute("UPDATE agent SET revoked_at = ? WHERE secret_hash = ?", now(), hash);
            }
            return names.size();
        });
    }

    /** Returns how many of them could still be used. */
    public int revokeTokens() {
        return change(handle -> {
            int usable = handle.execute("DELETE FROM join_token WHERE expires_at > ? AND uses_left > 0", now());
            handle.execute("DELETE FROM join_token");
            return usable;
        });
    }

    public List<JoinedAgent> members() {
        return database.read(handle -> AGENTS.where(handle, "revoked_at IS NULL ORDER BY name").stream()
                .map(agent -> new JoinedAgent(
                        agent.name(), agent.trust(), agent.joinedAt(), nodes(handle, agent.secretHash())))
                .toList());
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

    /** One at a time, which is enough because only the leader lets agents join. */
    private synchronized <T> T change(Function<Handle, T> work) {
        return database.writeDurably(work);
    }

    private long now() {
        return clock.instant().getEpochSecond();
    }
}
