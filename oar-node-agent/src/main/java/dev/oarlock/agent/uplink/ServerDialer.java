package dev.oarlock.agent.uplink;

import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsDialer;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Dials all the servers at once. A frozen server still accepts connections and then says nothing, so one after the
 * other, each round would wait for it before it came to its standby.
 */
final class ServerDialer {
    /** A dial that has come to an end. */
    record Attempt(TlsDialer dialer, Address address, CompletableFuture<TlsConnection> result) {
        TlsConnection connection() throws IOException {
            try {
                return result.join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
            }
        }
    }

    private final Map<String, TlsDialer> dialers = new HashMap<>();
    private final Map<Address, Attempt> underWay = new HashMap<>();
    private final BlockingQueue<Attempt> ended = new LinkedBlockingQueue<>();

    /** Dials those that are not being dialled already. */
    void dial(AgentCredential credential) {
        TlsDialer dialer = dialers.computeIfAbsent(credential.pin(), TlsDialer::new);
        credential.servers().forEach(server -> underWay.computeIfAbsent(server, address -> start(dialer, address)));
    }

    private Attempt start(TlsDialer dialer, Address address) {
        Attempt call = new Attempt(dialer, address, new CompletableFuture<>());
        Background.run(() -> {
            try {
                call.result().complete(dialer.dial(address));
            } catch (IOException | RuntimeException e) {
                call.result().completeExceptionally(e);
            }
            ended.add(call);
        });
        return call;
    }

    /** The next call to end, or null if none does by this time of {@link System#nanoTime}. */
    @Nullable
    Attempt next(long deadline) throws InterruptedException {
        while (true) {
            Attempt call = ended.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (call == null || underWay.remove(call.address(), call)) {
                return call;
            }
        }
    }

    /** Drops the calls that are under way, now or when they end. */
    void hangUp() {
        underWay.values().forEach(call -> {
            var unused = call.result().thenAccept(TlsConnection::close);
        });
        underWay.clear();
    }
}
