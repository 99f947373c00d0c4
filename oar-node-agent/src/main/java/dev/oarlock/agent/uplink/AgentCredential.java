package dev.oarlock.agent.uplink;

import dev.oarlock.wire.link.Address;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an agent needs to reach its servers and be let in, as it is stored on the host.
 *
 * @param joinSecret the token's, until a server has accepted the agent's own secret
 * @param joinedWith the hash of the token, so that the same command can start the agent again
 * @param login whether the host has no node, and only forwards commands
 */
@RecordBuilder
public record AgentCredential(
        int version,
        String name,
        List<Address> servers,
        String pin,
        String secret,
        @Nullable String joinSecret,
        String joinedWith,
        boolean login)
        implements AgentCredentialBuilder.With {
    @Override
    public String toString() {
        return "the credential of " + name;
    }
}
