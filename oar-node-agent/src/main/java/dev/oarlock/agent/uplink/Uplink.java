package dev.oarlock.agent.uplink;

import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.link.Link;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsDialer;
import java.io.IOException;
import java.net.InetAddress;
import java.security.cert.CertificateException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's lasting link to whichever server leads. It dials for as long as it takes. */
public final class Uplink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Uplink.class);
    private static final Codec<OpeningMessage> OPENINGS = new Codec<>(OpeningMessage.class);
    private static final Codec<ToAgent> TO_AGENT = new Codec<>(ToAgent.class);
    private static final Codec<FromAgent> FROM_AGENT = new Codec<>(FromAgent.class);
    private static final int QUEUED_MESSAGES = 100_000;
    private static final long SHORTEST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 3000;

    /** The agent's side of the link. */
    public interface Client {
        Hello hello();

        /** Where other agents reach this one, given the address from which it reached the server. */
        OpeningMessage.@Nullable Endpoint endpoint(InetAddress local);

        void connected();

        /** The last reports of the runs that a server has told it to forget. */
        default List<RunReport> forgotten() {
            return List.of();
        }

        void obey(ToAgent message);
    }

    /** The leader, and how to reach it again for another purpose. */
    private record Leader(TlsDialer dialer, Address address) {}

    private final Membership membership;
    private final List<String> nodes;
    private final ServerDialer calls = new ServerDialer();
    private final Map<String, String> lastProblems = new HashMap<>();
    private @Nullable Link<ToAgent, FromAgent> link;
    private volatile @Nullable Leader leader;
    private volatile boolean closed;
    private long epoch;
    private boolean restored;

    public Uplink(Membership membership, List<String> nodes) {
        this.membership = membership;
        this.nodes = List.copyOf(nodes);
    }

    /**
     * Returns once closed.
     *
     * @throws Refusal if the server turns the agent away for good
     */
    public void run(Client client) {
        long since = System.nanoTime();
        try {
            while (!closed) {
                // A server that restarts is back in seconds. Jitter keeps a thousand agents from dialling at once.
                long pause = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since) / 10;
                pause = Math.max(SHORTEST_PAUSE_MILLIS, Math.min(pause, LONGEST_PAUSE_MILLIS));
                if (tryServers(client, ThreadLocalRandom.current().nextLong(pause / 2, pause))) {
                    since = System.nanoTime();
                    Thread.sleep(ThreadLocalRandom.current().nextLong(SHORTEST_PAUSE_MILLIS));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            calls.hangUp();
        }
    }

    /** Returns true after the end of a connection on which the agent was let in, or false after so many milliseconds. */
    private boolean tryServers(Client client, long millis) throws InterruptedException {
        AgentCredential credential;
        try {
            credential = membership.credential();
        } catch (IOException e) {
            complain("", "Waiting: " + e.getMessage());
            Thread.sleep(millis);
            return false;
        }
        calls.dial(credential);
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        for (ServerDialer.Attempt call = calls.next(deadline); call != null; call = calls.next(deadline)) {
            Address address = call.address();
            try (TlsConnection connection = call.connection()) {
                if (greet(connection, credential, address, client)) {
                    calls.hangUp();
                    connection.beImpatient();
                    serve(connection, new Leader(call.dialer(), address), client);
                    return true;
                }
            } catch (IOException e) {
                String problem = "Cannot reach the server at " + address + ": " + TlsConnection.describe(e);
                if (e.getCause() instanceof CertificateException && credential.joinSecret() != null) {
                    throw Refusal.forbidden(problem + ". Get a new token with 'oar join-token'.");
                }
                complain(address.toString(), problem);
            }
        }
        return false;
    }

    private boolean greet(TlsConnection connection, AgentCredential credential, Address address, Client client)
            throws IOException {
        OpeningMessage.Greeting greeting = new OpeningMessage.Greeting(
                credential.name(),
                nodes,
                credential.secret(),
                credential.joinSecret(),
                System.currentTimeMillis(),
                epoch,
                client.endpoint(connection.localAddress()));
        HandshakeReply answer = Handshake.ask(connection, OPENINGS, greeting);
        if (answer instanceof HandshakeReply.Refused refused) {
            String problem = "The server at " + address + " refused this agent. " + refused.reason();
            if (refused.permanent()) {
                throw Refusal.forbidden(problem);
            }
            complain(address.toString(), problem);
            return false;
        }
        HandshakeReply.Welcome welcome = (HandshakeReply.Welcome) answer;
        epoch = welcome.epoch();
        restored = welcome.restored();
        membership.accepted();
        return true;
    }

    private void serve(TlsConnection connection, Leader found, Client client) {
        try (Link<ToAgent, FromAgent> opened = new Link<>(connection, TO_AGENT, FROM_AGENT, QUEUED_MESSAGES)) {
            // Under the lock that reports take, so that each is either in the Hello or comes after it.
            synchronized (this) {
                opened.send(client.hello());
                link = opened;
            }
            leader = found;
            lastProblems.clear();
            client.connected();
            if (restored) {
                client.forgotten().forEach(opened::send);
            }
            LOG.info("Connected to the server at {}", found.address());
            while (!closed) {
                obey(opened.receive(), client);
            }
        } catch (IOException e) {
            if (!closed) {
                LOG.warn("Lost the server at {}: {}. Jobs go on.", found.address(), TlsConnection.describe(e));
            }
        } finally {
            leader = null;
            synchronized (this) {
                link = null;
            }
        }
    }

    private static void obey(ToAgent message, Client client) {
        try {
            client.obey(message);
        } catch (RuntimeException e) {
            LOG.error("Cannot carry out a {}", message.getClass().getSimpleName(), e);
        }
    }

    /** Says each thing once, however long it lasts. */
    private void complain(String subject, String problem) {
        String gist = problem.replaceAll("\\d+", "");
        if (!gist.equals(lastProblems.put(subject, gist))) {
            LOG.warn("{}", problem);
        }
    }

    /** Never blocks. With no server it drops the message and returns false; the next {@code Hello} makes up for a report. */
    public synchronized boolean send(FromAgent message) {
        if (link != null) {
            link.send(message);
        }
        return link != null;
    }

    /** Asks the server where a user's job runs. */
    public JobLocation locate(String user, long job) throws IOException {
        try (TlsConnection connection = open(secret -> new OpeningMessage.Locate(secret, user, job))) {
            return JobLocation.CODEC.decode(connection.read());
        }
    }

    /**
     * A further connection to the leader, opened with a message that is made from the agent's secret.
     *
     * @throws Refusal if the server says no for good
     */
    TlsConnection open(Function<String, OpeningMessage> opening) throws IOException {
        Leader known = leader;
        if (known == null) {
            throw new IOException("this host's agent is not connected to it");
        }
        TlsConnection connection = known.dialer().dial(known.address());
        try {
            if (Handshake.ask(
                            connection,
                            OPENINGS,
                            opening.apply(membership.credential().secret()))
                    instanceof HandshakeReply.Refused refused) {
                if (refused.permanent()) {
                    throw Refusal.forbidden(refused.reason());
                }
                throw new IOException(refused.reason());
            }
            return connection;
        } catch (IOException | Refusal e) {
            connection.close();
            throw e;
        }
    }

    /** The next connection begins with a new {@link Hello}. */
    public synchronized void hangUp() {
        if (link != null) {
            link.close();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        hangUp();
    }
}
