package dev.oarlock.server.agents;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Credentials;
import dev.oarlock.server.identity.Credentials.Credential;
import dev.oarlock.server.identity.Trust;
import dev.oarlock.wire.link.OpeningMessage.Greeting;
import dev.oarlock.wire.link.Secrets;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Decides whether an agent is let in. A refusal of the kind UNAVAILABLE may pass by itself; the others will not. */
final class AgentGate {
    /** The name that the holder of the local token goes by. No host can have it. */
    static final String LOCAL = "(local)";

    private static final long MAX_CLOCK_ERROR_SECONDS = 60;
    private static final Pattern HOST_NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}");

    private final Credentials credentials;
    private final String localSecret;

    AgentGate(Credentials credentials, String localSecret) {
        this.credentials = credentials;
        this.localSecret = localSecret;
    }

    Credential admit(Greeting greeting, long epoch, long nowMillis) {
        checkNames(greeting);
        if (epoch <= 0) {
            throw Refusal.unavailable("This server is not the leader.");
        }
        checkClock(greeting.name(), greeting.clockMillis(), nowMillis);
        Credential credential = identify(greeting);
        if (greeting.epoch() > epoch) {
            throw Refusal.unavailable(
                    "The agent has served a later leader (epoch " + greeting.epoch() + ") than this server (epoch "
                            + epoch + "). If the database was restored from a backup, restart the agent.");
        }
        Set<String> granted = new HashSet<>(credential.nodes());
        for (String node : greeting.nodes()) {
            if (!granted.contains(node)) {
                throw Refusal.forbidden("The agent " + credential.name() + " did not join with the node " + node
                        + ". To change its nodes, run 'oar revoke " + credential.name()
                        + "' on the server and join again.");
            }
        }
        return credential;
    }

    static void checkClock(String agent, long clockMillis, long nowMillis) {
        long ahead = Math.round((clockMillis - (double) nowMillis) / 1000);
        if (ahead > MAX_CLOCK_ERROR_SECONDS || ahead < -MAX_CLOCK_ERROR_SECONDS) {
            throw Refusal.unavailable("The clock of " + agent + " is "
                    + (ahead > 0 ? ahead + " s ahead of" : -ahead + " s behind")
                    + " the server's, and " + MAX_CLOCK_ERROR_SECONDS
                    + " s is the most allowed. Set both by NTP.");
        }
    }

    /** For a further connection of an agent that has joined. */
    Credential recognise(String secret) {
        return Secrets.equal(secret, localSecret)
                ? local(List.of())
                : credentials
                        .find(Secrets.hash(secret))
                        .orElseThrow(() -> Refusal.forbidden("this host's credential is unknown or revoked"));
    }

    /** It is on the server's own host, whose users the server would know by its own socket. */
    private static Credential local(List<String> nodes) {
        return new Credential(LOCAL, new Trust(true, true), nodes);
    }

    private Credential identify(Greeting greeting) {
        if (Secrets.equal(greeting.secret(), localSecret)) {
            return local(greeting.nodes());
        }
        String secretHash = Secrets.hash(greeting.secret());
        Optional<Credential> known = credentials.find(secretHash);
        if (known.isPresent()) {
            return known.get();
        }
        String joinSecret = greeting.joinSecret();
        if (joinSecret == null) {
            throw Refusal.forbidden("The credential of " + greeting.name() + " is unknown or revoked. Get a token with"
                    + " 'oar join-token' on the server, then run 'oar agent --join TOKEN'.");
        }
        return credentials.join(Secrets.hash(joinSecret), secretHash, greeting.name(), greeting.nodes());
    }

    private static void checkNames(Greeting greeting) {
        if (!HOST_NAME.matcher(greeting.name()).matches()
                || !greeting.nodes().stream().allMatch(HOST_NAME.asMatchPredicate())) {
            throw Refusal.malformed("A host's name has at most 100 letters, digits, dots, dashes and underscores.");
        }
        if (new HashSet<>(greeting.nodes()).size() < greeting.nodes().size()) {
            throw Refusal.malformed("The agent " + greeting.name() + " has two nodes of one name.");
        }
    }
}
