package dev.oarlock.server.agents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.server.controller.AgentListener;
import dev.oarlock.server.identity.Credentials;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.Link;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsDialer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentPortTest implements AgentListener {
    private static final UUID RUN = UUID.fromString("00000000-0000-0000-0000-000000000001");

    @TempDir
    static Path directory;

    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private final AtomicLong epoch = new AtomicLong(3);
    private final List<AutoCloseable> opened = new ArrayList<>();
    private AgentPort port;
    private JoinToken token;

    @BeforeEach
    void listen() throws IOException {
        port = AgentPort.start(
                directory,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                Credentials.NONE,
                epoch::get,
                this);
        token = JoinToken.parse(Files.readString(directory.resolve(JoinToken.LOCAL_FILE)));
    }

    @AfterEach
    void close() throws Exception {
        port.close();
        for (AutoCloseable closeable : opened) {
            closeable.close();
        }
    }

    @Test
    void messagesGoBothWays() throws Exception {
        Link<ToAgent, FromAgent> agent = link(connect("a"));
        port.send("a", new ToAgent.Stop(RUN, "a"));
        assertThat(agent.receive()).isEqualTo(new ToAgent.Stop(RUN, "a"));
        agent.send(report("a"));
        assertThat(next()).isEqualTo("reported a");
        port.disconnectAll();
        assertThat(next()).isEqualTo("disconnected [a]");
    }

    @Test
    void secretsAreForTheOwnerOnly() throws IOException {
        for (String file : List.of(JoinToken.LOCAL_FILE, "server-key.p12")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve(file))))
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void aNewConnectionReplacesAStaleOne() throws Exception {
        connect("a");
        Link<ToAgent, FromAgent> fresh = link(greet("a"));
        assertThat(List.of(next(), next())).containsExactly("disconnected [a]", "connected [a]");
        port.send("a", new ToAgent.Forget(RUN, "a"));
        assertThat(fresh.receive()).isEqualTo(new ToAgent.Forget(RUN, "a"));
        assertThat(heard).isEmpty();
    }

    @Test
    void anAgentReportsOnlyForItsOwnNodes() throws Exception {
        connect("a");
        link(connect("b")).send(report("a"));
        assertThat(next()).isEqualTo("disconnected [b]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "noise",
                "Stop{}",
                "RunReport{",
                "RunReport{\"node\":\"b\",\"phase\":\"RUNNING\"}",
                "RunReport{\"run\":\"0-0-0-0-1\",\"node\":\"b\",\"phase\":\"ASLEEP\"}",
                "RunReport{\"run\":\"0-0-0-0-1\",\"node\":\"b\",\"phase\":\"ENDED\"}",
                "Hello{\"nodes\":[null],\"reports\":[]}"
            })
    void aMalformedMessageClosesThatConnectionAlone(String frame) throws Exception {
        Link<ToAgent, FromAgent> bystander = link(connect("a"));
        connect("b").write(frame.getBytes(UTF_8));
        assertThat(next()).isEqualTo("disconnected [b]");
        bystander.send(report("a"));
        assertThat(next()).isEqualTo("reported a");
    }

    @Test
    void anOversizedMessageIsNotRead() throws Exception {
        TlsConnection connection = connect("a");
        assertThatThrownBy(() -> connection.write(new byte[4 * TlsConnection.MAX_FRAME_BYTES]))
                .isInstanceOf(IOException.class);
        assertThat(next()).isEqualTo("disconnected [a]");
    }

    @Test
    void anAgentThatStopsReadingIsDroppedAndNeverBlocksTheSender() throws Exception {
        link(connect("a"));
        ToAgent bulky = new ToAgent.Signal(RUN, "a", 10, "x".repeat(10_000), false, null);
        for (int i = 0; i < 200_000; i++) {
            port.send("a", bulky);
        }
        assertThat(next()).isEqualTo("disconnected [a]");
    }

    @Test
    void eachRefusalNamesItsCause() throws IOException {
        long now = System.currentTimeMillis();
        assertThat(refusal("a", "wrong", now, 0)).contains("unknown or revoked", "permanent=true");
        assertThat(refusal("a", token.secret(), now + 3_600_000, 0)).contains("s ahead of", "NTP", "permanent=false");
        assertThat(refusal("a", token.secret(), now - 3_600_000, 0)).contains("s behind");
        assertThat(refusal("a", token.secret(), now, 4)).contains("later leader (epoch 4)");
        assertThat(refusal("a/../b", token.secret(), now, 0)).contains("letters, digits");
        epoch.set(0);
        assertThat(refusal("a", token.secret(), now, 0)).contains("not the leader");
        assertThat(heard).isEmpty();
    }

    @Test
    void anotherVersionIsToldSo() throws IOException {
        TlsConnection connection = dial();
        connection.write("oarlock 99".getBytes(UTF_8));
        connection.write("Whatever{}".getBytes(UTF_8));
        assertThat(new String(connection.read(), UTF_8)).contains("version 99", "same release");
    }

    @Test
    void anotherCertificateIsNotTrusted() {
        assertThatThrownBy(() -> new TlsDialer("another").dial(token.servers().get(0)))
                .hasMessageContaining("another cluster");
    }

    private String refusal(String node, String secret, long clock, long seenEpoch) throws IOException {
        HandshakeReply answer = ask(dial(), node, secret, clock, seenEpoch);
        assertThat(answer).isInstanceOf(HandshakeReply.Refused.class);
        return answer.toString();
    }

    private static HandshakeReply ask(TlsConnection connection, String node, String secret, long clock, long seenEpoch)
            throws IOException {
        return Handshake.ask(
                connection,
                new Codec<>(OpeningMessage.class),
                new OpeningMessage.Greeting(node, List.of(node), secret, null, clock, seenEpoch, null));
    }

    private TlsConnection dial() throws IOException {
        TlsConnection connection =
                new TlsDialer(token.pin()).dial(token.servers().get(0));
        opened.add(connection);
        return connection;
    }

    private TlsConnection greet(String node) throws IOException {
        TlsConnection connection = dial();
        assertThat(ask(connection, node, token.secret(), System.currentTimeMillis(), 3))
                .isEqualTo(new HandshakeReply.Welcome(3));
        Hardware hardware = new Hardware(node, List.of(2), 1024, List.of(), Map.of());
        connection.write(new Codec<>(FromAgent.class)
                .encode(new Hello(List.of(new Hello.OfferedNode(hardware, true, List.of())), List.of())));
        return connection;
    }

    private TlsConnection connect(String node) throws Exception {
        TlsConnection connection = greet(node);
        assertThat(next()).isEqualTo("connected [" + node + "]");
        return connection;
    }

    private Link<ToAgent, FromAgent> link(TlsConnection connection) {
        Link<ToAgent, FromAgent> link =
                new Link<>(connection, new Codec<>(ToAgent.class), new Codec<>(FromAgent.class), 100);
        opened.add(link);
        return link;
    }

    private static RunReport report(String node) {
        return new RunReport(RUN, node, RunReport.Phase.RUNNING, 1, false, null);
    }

    /** Waits for less than the link's limit on silence, so that a timeout is never mistaken for a reaction. */
    private String next() throws InterruptedException {
        return heard.poll(TlsConnection.SILENCE.toSeconds() - 1, SECONDS);
    }

    @Override
    public void connected(Hello hello) {
        heard.add("connected " + hello.names());
    }

    @Override
    public void reported(RunReport report) {
        heard.add("reported " + report.node());
    }

    @Override
    public void disconnected(List<String> nodes) {
        heard.add("disconnected " + nodes);
    }
}
