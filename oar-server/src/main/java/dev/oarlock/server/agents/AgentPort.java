package dev.oarlock.server.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.AgentListener;
import dev.oarlock.server.controller.AgentSender;
import dev.oarlock.server.identity.Credentials;
import dev.oarlock.server.identity.Credentials.Credential;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.State;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.Link;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.link.OpeningMessage.Endpoint;
import dev.oarlock.wire.link.OpeningMessage.Greeting;
import dev.oarlock.wire.link.Secrets;
import dev.oarlock.wire.link.TlsAcceptor;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsIdentity;
import dev.oarlock.wire.relay.RelayService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The TLS port that agents dial. Each connection has one thread, which reads. */
public final class AgentPort implements AgentSender, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentPort.class);
    public static final String KEY_FILE = "server-key.p12";
    private static final int QUEUED_MESSAGES_PER_NODE = 16_384;
    private static final Codec<OpeningMessage> OPENINGS = new Codec<>(OpeningMessage.class);
    private static final Codec<FromAgent> FROM_AGENT = new Codec<>(FromAgent.class);
    private static final Codec<ToAgent> TO_AGENT = new Codec<>(ToAgent.class);

    private final TlsIdentity identity;
    private final TlsAcceptor acceptor;
    private final AgentGate gate;
    private final ConnectedAgents roster;
    private final LongSupplier epoch;
    private final Map<String, Peers.Peer> peers = new ConcurrentHashMap<>();

    /** The agent of each connection that has been let in. */
    private final Map<TlsConnection, String> admitted = new ConcurrentHashMap<>();

    private final AtomicLong expulsions = new AtomicLong();
    private volatile @Nullable Counter counter;

    /** Where forwarded commands are served. */
    private record Counter(RelayService commands, Supplier<State> state) {}

    private AgentPort(
            TlsIdentity identity, TlsAcceptor acceptor, AgentGate gate, ConnectedAgents roster, LongSupplier epoch) {
        this.identity = identity;
        this.acceptor = acceptor;
        this.gate = gate;
        this.roster = roster;
        this.epoch = epoch;
    }

    /**
     * Listens, and writes the token with which this host's own agent connects.
     *
     * @param epoch the leader's; zero or less while this server is not the leader, which turns agents away
     */
    public static AgentPort start(
            Path directory,
            InetSocketAddress address,
            Credentials credentials,
            LongSupplier epoch,
            AgentListener listener)
            throws IOException {
        TlsIdentity identity = TlsIdentity.open(directory.resolve(KEY_FILE));
        String localSecret = identity.derive("local agent");
        TlsAcceptor acceptor = new TlsAcceptor(address, identity);
        InetAddress host =
                address.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address.getAddress();
        JoinToken local = new JoinToken(
                List.of(new Address(host.getHostAddress(), acceptor.port())), identity.pin(), localSecret);
        try {
            Secrets.save(directory.resolve(JoinToken.LOCAL_FILE), (local.text() + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            acceptor.close();
            throw e;
        }
        AgentPort port = new AgentPort(
                identity, acceptor, new AgentGate(credentials, localSecret), new ConnectedAgents(listener), epoch);
        acceptor.start(port::serve);
        return port;
    }

    public int port() {
        return acceptor.port();
    }

    /** The fingerprint of the server's certificate, for join tokens. */
    public String pin() {
        return identity.pin();
    }

    /** From now on agents may forward their users' commands. */
    public void serveCommands(RelayService commands, Supplier<State> state) {
        counter = new Counter(commands, state);
    }

    /**
     * Where a user's own running job is, with the ticket that lets them into it.
     *
     * @throws Refusal if they have no such job
     */
    public JobLocation locate(State state, String user, long id) {
        JobRecord job = state.jobs()
                .get(id)
                .filter(found -> found.user().equals(user) && found.state().holdsResources())
                .orElseThrow(() -> Refusal.notFound("you have no running job " + id + "; oarstat -u lists yours"));
        UUID run = job.requireRun().uuid();
        List<String> hosts = job.requireRun().places().stream()
                .map(node -> state.nodes().node(node).name())
                .toList();
        return JobLocation.of(id, run, hosts, state.nodes().hostsOf(job.requireRun()), peersOf(run, hosts));
    }

    Set<String> connectedAgents() {
        return Set.copyOf(admitted.values());
    }

    /** Closes the connections of an agent whose credential is already revoked. */
    void expel(String agent) {
        expulsions.incrementAndGet();
        admitted.forEach((connection, holder) -> {
            if (holder.equals(agent)) {
                connection.close();
            }
        });
    }

    @Override
    public void send(String node, Supplier<ToAgent> message) {
        ConnectedAgents.ConnectedAgent member = roster.of(node);
        if (member != null) {
            member.link.sendLazily(() -> withPeers(message.get()));
        }
    }

    @Override
    public void disconnectAll() {
        roster.disconnect(member -> true);
    }

    private ToAgent withPeers(ToAgent message) {
        if (!(message instanceof ToAgent.Launch launch)) {
            return message;
        }
        RunSpec spec = launch.spec();
        List<String> hosts = spec.hosts().stream().map(RunSpec.HostShare::name).toList();
        return new ToAgent.Launch(launch.node(), spec, launch.repeated(), peersOf(spec.run(), hosts));
    }

    private Peers peersOf(UUID run, List<String> hosts) {
        List<Peers.Peer> known = new ArrayList<>();
        for (String host : hosts) {
            Peers.Peer peer = peers.get(host);
            if (peer != null) {
                known.add(peer);
            }
        }
        return new Peers(identity.derive("run " + run), known);
    }

    private void serve(TlsConnection connection) throws IOException {
        OpeningMessage opening = Handshake.hear(connection, OPENINGS);
        try {
            if (opening instanceof Greeting greeting) {
                serveAgent(connection, greeting);
            } else if (opening instanceof OpeningMessage.Forward forward) {
                serveForwarded(connection, forward);
            } else if (opening instanceof OpeningMessage.Locate locate) {
                serveLocate(connection, locate);
            } else if (opening instanceof OpeningMessage.Probe probe) {
                AgentGate.checkClock(
                        gate.recognise(probe.secret()).name(), probe.clockMillis(), System.currentTimeMillis());
                Handshake.answer(connection, new HandshakeReply.Welcome(epoch.getAsLong()));
            }
        } catch (Refusal refusal) {
            LOG.warn("Refused the agent at {}: {}", connection.peer(), refusal.getMessage());
            Handshake.answer(
                    connection,
                    new HandshakeReply.Refused(refusal.getMessage(), refusal.kind() != Refusal.Kind.UNAVAILABLE));
        } finally {
            admitted.remove(connection);
        }
    }

    /** Checks again after a revocation, which may have come too late for the check and too early for the list. */
    private Credential admit(TlsConnection connection, Supplier<Credential> check) {
        long before = expulsions.get();
        Credential credential = check.get();
        admitted.put(connection, credential.name());
        return expulsions.get() == before ? credential : check.get();
    }

    private Counter counter() {
        Counter open = counter;
        if (open == null) {
            throw Refusal.unavailable("it is starting");
        }
        return open;
    }

    private void serveForwarded(TlsConnection connection, OpeningMessage.Forward forward) throws IOException {
        Credential agent = admit(connection, () -> gate.recognise(forward.secret()));
        Counter open = counter();
        Handshake.answer(connection, new HandshakeReply.Welcome(epoch.getAsLong()));
        new ForwardedStreams(
                        connection,
                        open.commands(),
                        user -> ForwardedIdentity.user(agent, user, open.state().get()))
                .serve();
    }

    private void serveLocate(TlsConnection connection, OpeningMessage.Locate locate) throws IOException {
        State state = counter().state().get();
        String user = ForwardedIdentity.user(gate.recognise(locate.secret()), locate.user(), state);
        JobLocation found = locate(state, user, locate.job());
        Handshake.answer(connection, new HandshakeReply.Welcome(epoch.getAsLong()));
        connection.write(JobLocation.CODEC.encode(found));
    }

    private void serveAgent(TlsConnection connection, Greeting greeting) throws IOException {
        long leading = epoch.getAsLong();
        if (greeting.joinSecret() != null) {
            // Before the join is recorded, since the server's own agent holds its nodes with no row to show for it.
            roster.checkFree(greeting.name(), greeting.nodes());
        }
        Credential credential = admit(connection, () -> gate.admit(greeting, leading, System.currentTimeMillis()));
        roster.checkFree(credential.name(), greeting.nodes());
        Handshake.answer(connection, new HandshakeReply.Welcome(leading, roster.isRestored()));

        int queueLimit = Math.min(greeting.nodes().size() + 1, 100) * QUEUED_MESSAGES_PER_NODE;
        ConnectedAgents.ConnectedAgent member = new ConnectedAgents.ConnectedAgent(
                credential.name(), greeting.nodes(), new Link<>(connection, FROM_AGENT, TO_AGENT, queueLimit));
        try {
            if (!(member.link.receive() instanceof Hello hello)) {
                throw new ProtocolException("a report before its Hello");
            }
            notePeers(greeting);
            roster.add(member, hello);
            if (epoch.getAsLong() != leading) {
                throw new IOException("the leader changed while it connected");
            }
            LOG.info("The agent {} connected from {}", greeting.name(), connection.peer());
            while (true) {
                roster.deliver(member, member.link.receive());
            }
        } catch (IOException e) {
            throw new IOException("the agent " + greeting.name() + ": " + TlsConnection.describe(e), e);
        } finally {
            roster.remove(member);
        }
    }

    private void notePeers(Greeting greeting) {
        Endpoint endpoint = greeting.endpoint();
        if (endpoint != null) {
            Address address = endpoint.address();
            for (String node : greeting.nodes()) {
                peers.put(node, new Peers.Peer(node, address.host(), address.port(), endpoint.pin()));
            }
        }
    }

    @Override
    public void close() throws IOException {
        acceptor.close();
    }
}
