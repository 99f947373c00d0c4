package dev.oarlock.wire.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * The token that an administrator pastes to join a host to a cluster: the servers' addresses, their certificate's hash
 * and a secret. It ends in a checksum, so that one cut short by a terminal is not mistaken for a wrong one.
 */
public record JoinToken(List<Address> servers, String pin, String secret) {
    /** Where the server leaves, in its directory, the token of its own host's agent. */
    public static final String LOCAL_FILE = "local-token";

    /** Starts the secret of a token for a login host, which tells the agent to offer no node. */
    public static final String LOGIN_MARK = "login-";

    private static final String PREFIX = "oar1.";

    public JoinToken {
        servers = List.copyOf(servers);
    }

    public boolean isForLoginHost() {
        return secret.startsWith(LOGIN_MARK);
    }

    public String text() {
        String addresses =
                String.join(",", servers.stream().map(Address::toString).toList());
        String body = PREFIX + Secrets.text(addresses.getBytes(UTF_8)) + "." + pin + "." + secret;
        return body + "." + checksum(body);
    }

    public static JoinToken parse(String typed) {
        String text = typed.replaceAll("[\\s\\uFEFF]", "");
        if (!text.startsWith(PREFIX)) {
            throw Refusal.malformed("This is not a join token, which starts with '" + PREFIX
                    + "'. Get one with 'oar join-token' on the server.");
        }
        String[] parts = text.split("\\.", -1);
        if (parts.length != 5 || !parts[4].equals(checksum(text.substring(0, text.lastIndexOf('.'))))) {
            throw Refusal.malformed("The join token is cut short or mistyped. Copy the whole of it again.");
        }
        List<Address> servers = new ArrayList<>();
        for (String address : new String(Base64.getUrlDecoder().decode(parts[1]), UTF_8).split(",", -1)) {
            servers.add(Address.parse(address, 0));
        }
        return new JoinToken(servers, parts[2], parts[3]);
    }

    private static String checksum(String body) {
        return Secrets.hash(body).substring(0, 6);
    }

    @Override
    public String toString() {
        return "a join token for " + servers;
    }
}
