package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.agent.hardware.ExternalProgram;
import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.core.agent.Fault;
import dev.oarlock.wire.link.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a user who has no account here from a directory service that is away, to which the C library gives the same
 * answer. The directory's users who have run jobs here are the witnesses: if they too are unknown, it is away.
 */
public final class AccountWatch {
    private static final Logger LOG = LoggerFactory.getLogger(AccountWatch.class);
    private static final int MOST_WITNESSES = 8;
    private static final int MISSED_ON_A_NEW_NODE = 3;
    private static final List<String> LOCAL_SOURCES = List.of("files", "compat", "systemd", "db");

    private final KernelFiles host;
    private final Path file;
    private final ExternalProgram getent;
    private final Set<String> seen = ConcurrentHashMap.newKeySet();
    private volatile List<String> witnesses;

    /** Whose jobs have failed for want of the directory, until that answers again. */
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    AccountWatch(KernelFiles host, Path spool, String getent) throws IOException {
        this.host = host;
        this.getent = new ExternalProgram(getent, Duration.ofSeconds(3));
        file = spool.resolve("witnesses");
        witnesses = Files.exists(file) ? Files.readAllLines(file) : List.of();
    }

    /** This user's job has started. */
    void found(String user) {
        if (seen.add(user) && hasDirectory() && host.field("etc/passwd", user).isEmpty()) {
            remember(user);
        }
    }

    private synchronized void remember(String user) {
        witnesses = Stream.concat(Stream.of(user), witnesses.stream())
                .distinct()
                .limit(MOST_WITNESSES)
                .toList();
        try {
            Secrets.save(file, (String.join("\n", witnesses) + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            LOG.warn("Cannot write to the spool: {}", e.getMessage());
        }
    }

    private boolean hasDirectory() {
        return host.field("etc/nsswitch.conf", "passwd").stream()
                .flatMap(sources ->
                        Stream.of(sources.replaceAll("#.*|\\[.*?]", " ").strip().split("\\s+")))
                .anyMatch(source -> !LOCAL_SOURCES.contains(source));
    }

    /** Notes that this user's job found no account. Returns whether the node may be at fault. */
    boolean noteUnknown(String user) {
        boolean knownByNow = answersFor(List.of(user));
        boolean away = hasDirectory() && (knownByNow || witnesses.isEmpty() || !answersFor(witnesses));
        if (away) {
            missed.add(user);
        }
        return away;
    }

    /** With no witness yet it takes several unknown users, or a single one could drain every new node. */
    public Optional<Fault> fault() {
        if (!missed.isEmpty()
                && answersFor(Stream.concat(missed.stream(), witnesses.stream()).toList())) {
            missed.clear();
        }
        return missed.size() < (witnesses.isEmpty() ? MISSED_ON_A_NEW_NODE : 1)
                ? Optional.empty()
                : Optional.of(
                        Fault.ofNode("the directory service knows none of this node's users; check SSSD or LDAP"));
    }

    private boolean answersFor(List<String> users) {
        ExternalProgram.Completion answer = getent.run(
                Stream.concat(Stream.of("passwd", "--"), users.stream()).toList(), Map.of());
        return answer.status() >= 0 && !answer.output().isBlank();
    }
}
