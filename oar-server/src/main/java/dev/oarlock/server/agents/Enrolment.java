package dev.oarlock.server.agents;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.identity.Credentials;
import dev.oarlock.server.identity.Trust;
import dev.oarlock.server.store.CredentialTables;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.JoinToken;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What administrators do about agents: let them join, list them and shut them out. */
public final class Enrolment {
    private static final Logger LOG = LoggerFactory.getLogger(Enrolment.class);

    /**
     * What a token allows.
     *
     * @param login whether it is for hosts that only forward commands
     * @param servers where agents dial; empty for this server, at the port that it has now
     */
    public record Terms(boolean login, Trust trust, long validSeconds, int uses, List<String> servers) {}

    public record Listed(Credentials.JoinedAgent member, boolean connected) {}

    private final CredentialTables tables;
    private final AgentPort port;
    private final Address listening;

    /** The address is the one in the settings, which may be a wildcard. */
    public Enrolment(CredentialTables tables, AgentPort port, Address listening) {
        this.tables = tables;
        this.port = port;
        this.listening = listening;
    }

    public JoinToken token(Caller caller, Terms terms) {
        caller.checkAdministrator("let hosts join");
        List<Address> servers = terms.servers().isEmpty()
                ? List.of(new Address(ownHost(), port.port()))
                : terms.servers().stream()
                        .map(server -> Address.parse(server, port.port()))
                        .toList();
        String secret = tables.issue(terms.login(), terms.trust(), terms.validSeconds(), terms.uses(), caller.user());
        LOG.info("{} made a join token", caller.user());
        return new JoinToken(servers, port.pin(), secret);
    }

    private String ownHost() {
        if (!listening.resolve().getAddress().isAnyLocalAddress()) {
            return listening.host();
        }
        try {
            return InetAddress.getLocalHost().getCanonicalHostName();
        } catch (UnknownHostException e) {
            throw Refusal.malformed("this host's name does not resolve; say where agents reach it with --server HOST");
        }
    }

    public List<Listed> list(Caller caller) {
        caller.checkAdministrator("list the agents");
        Set<String> connected = port.connectedAgents();
        return tables.members().stream()
                .map(member -> new Listed(member, connected.contains(member.name())))
                .toList();
    }

    /** Their nodes fall silent, as if they had been switched off. */
    public void revoke(Caller caller, List<String> names) {
        caller.checkAdministrator("revoke an agent");
        tables.revoke(names.stream().distinct().toList());
        names.forEach(port::expel);
        LOG.info("{} revoked {}", caller.user(), names);
    }

    /** Agents that have joined stay. Returns how many tokens could still be used. */
    public int revokeTokens(Caller caller) {
        caller.checkAdministrator("revoke join tokens");
        LOG.info("{} revoked the join tokens", caller.user());
        return tables.revokeTokens();
    }
}
