package dev.oarlock.agent.uplink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.JoinToken;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.link.Secrets;
import dev.oarlock.wire.link.TlsAcceptor;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsIdentity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UplinkTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @TempDir
    Path folder;

    /** Like a frozen process, the first server keeps its port and its connection, and says nothing more on either. */
    @Test
    void leavesASilentServerForItsStandby() throws Exception {
        TlsIdentity identity = TlsIdentity.open(folder.resolve("key.p12"));
        CountDownLatch frozen = new CountDownLatch(1);
        CountDownLatch takenOver = new CountDownLatch(1);
        CompletableFuture<Void> ended = new CompletableFuture<>();
        try (TlsAcceptor first = new TlsAcceptor(ANY_PORT, identity);
                TlsAcceptor standby = new TlsAcceptor(ANY_PORT, identity)) {
            AtomicInteger redials = new AtomicInteger();
            first.start(connection -> {
                if (frozen.getCount() > 0) {
                    answer(connection, new HandshakeReply.Welcome(1));
                    frozen.countDown();
                } else {
                    redials.incrementAndGet();
                }
                ended.join();
            });
            AtomicInteger refusals = new AtomicInteger();
            standby.start(connection -> {
                // It takes over only after it has turned the agent away, which is then still waiting for the first.
                boolean leads = redials.get() > 0 && refusals.incrementAndGet() > 2;
                answer(
                        connection,
                        leads ? new HandshakeReply.Welcome(2) : new HandshakeReply.Refused("It is a standby.", false));
                if (leads) {
                    takenOver.countDown();
                    ended.join();
                }
            });
            JoinToken token = new JoinToken(
                    List.of(new Address("127.0.0.1", first.port()), new Address("127.0.0.1", standby.port())),
                    identity.pin(),
                    Secrets.random());

            try (Uplink uplink = new Uplink(Membership.join(folder, "host", token), List.of())) {
                Background.run(() -> uplink.run(new Idle()));
                assertThat(takenOver.await(60, TimeUnit.SECONDS)).isTrue();
                assertThat(redials).hasValue(1);
            } finally {
                ended.complete(null);
            }
        }
    }

    private static void answer(TlsConnection connection, HandshakeReply answer) throws IOException {
        Handshake.hear(connection, new Codec<>(OpeningMessage.class));
        Handshake.answer(connection, answer);
    }

    private static final class Idle implements Uplink.Client {
        @Override
        public Hello hello() {
            return new Hello(List.of(), List.of());
        }

        @Override
        public OpeningMessage.Endpoint endpoint(InetAddress local) {
            return null;
        }

        @Override
        public void connected() {}

        @Override
        public void obey(ToAgent message) {}
    }
}
