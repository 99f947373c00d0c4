package dev.oarlock.agent.uplink;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.Secrets;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads and stores the credential by which an agent gets into its cluster: the token that a server left on this host,
 * or a secret of the agent's own.
 */
public final class Membership {

    private static final int VERSION = 1;
    private static final String FILE = "agent-credential";
    /** Kept apart until it is accepted, so that a wrong token does not cost the host a good credential. */
    private static final String PENDING = FILE + ".new";

    private static final Codec<AgentCredential> CREDENTIALS = new Codec<>(AgentCredential.class, "Pass");

    private final Path directory;
    private final String name;
    private volatile @Nullable AgentCredential own;

    private Membership(Path directory, String name, @Nullable AgentCredential own) {
        this.directory = directory;
        this.name = name;
        this.own = own;
    }

    /** For the agent beside a server, which may not have started yet. */
    public static Membership local(Path directory, String name) {
        return new Membership(directory, name, null);
    }

    public static Membership join(Path directory, String name, JoinToken token) throws IOException {
        String joinedWith = Secrets.hash(token.text() + " " + name);
        for (String file : List.of(FILE, PENDING)) {
            Optional<AgentCredential> earlier =
                    Files.exists(directory.resolve(file)) ? read(directory.resolve(file)) : Optional.empty();
            if (earlier.isPresent() && earlier.get().joinedWith().equals(joinedWith)) {
                return new Membership(directory, name, earlier.get());
            }
        }
        AgentCredential credential = credential(name, token)
                .with(own -> own.secret(Secrets.random())
                        .joinSecret(token.secret())
                        .joinedWith(joinedWith)
                        .login(token.isForLoginHost()));
        Secrets.save(directory.resolve(PENDING), CREDENTIALS.encode(credential));
        return new Membership(directory, name, credential);
    }

    /** Whether an agent in this directory has a way in. */
    public static boolean exists(Path directory) {
        return Stream.of(FILE, PENDING, JoinToken.LOCAL_FILE)
                .map(directory::resolve)
                .anyMatch(Files::exists);
    }

    /** As the agent joined before, under the name that it had then. */
    public static Membership resume(Path directory, String name) throws IOException {
        Path file = directory.resolve(FILE);
        if (!Files.exists(file) && Files.exists(directory.resolve(JoinToken.LOCAL_FILE))) {
            return local(directory, name);
        }
        Path found = Files.exists(file) ? file : directory.resolve(PENDING);
        String advice = " Get a token with 'oar join-token' on the server, then run 'oar agent --join TOKEN'.";
        if (!Files.exists(found)) {
            throw Refusal.malformed("This host has not joined a cluster." + advice);
        }
        AgentCredential credential = read(found)
                .orElseThrow(
                        () -> Refusal.malformed(found + " is damaged, or from a later release of Oarlock." + advice));
        return new Membership(directory, credential.name(), credential);
    }

    private static Optional<AgentCredential> read(Path file) throws IOException {
        try {
            return Optional.of(CREDENTIALS.decode(Files.readAllBytes(file)))
                    .filter(credential -> credential.version() == VERSION);
        } catch (ProtocolException e) {
            return Optional.empty();
        }
    }

    public String name() {
        return name;
    }

    public boolean isLocal() {
        return own == null;
    }

    public boolean isLoginHost() {
        AgentCredential credential = own;
        return credential != null && credential.login();
    }

    /** The local token is read each time, since a server that starts again may have another port. */
    public AgentCredential credential() throws IOException {
        AgentCredential credential = own;
        if (credential != null) {
            return credential;
        }
        Path file = directory.resolve(JoinToken.LOCAL_FILE);
        if (!Files.exists(file)) {
            throw new IOException("no server has started in " + directory + " yet");
        }
        return credential(name, JoinToken.parse(Files.readString(file)));
    }

    private static AgentCredential credential(String name, JoinToken token) {
        return new AgentCredential(VERSION, name, token.servers(), token.pin(), token.secret(), null, "", false);
    }

    void accepted() throws IOException {
        AgentCredential credential = own;
        if (credential != null && credential.joinSecret() != null) {
            AgentCredential kept = credential.withJoinSecret(null);
            Secrets.save(directory.resolve(FILE), CREDENTIALS.encode(kept));
            Files.deleteIfExists(directory.resolve(PENDING));
            own = kept;
        }
    }
}
