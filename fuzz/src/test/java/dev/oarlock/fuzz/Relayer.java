package dev.oarlock.fuzz;

import dev.oarlock.wire.relay.CommandDispatcher;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.RelayService;
import dev.oarlock.wire.relay.Session;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

/** Feeds a relay's bytes, in small pieces, to the side that a server runs on its socket's thread. */
final class Relayer implements RelayService.Outlet {
    private static final int PIECE = 7;
    private static final CommandDispatcher COMMANDS = new CommandDispatcher(List.of(Reading::new), 1);

    @Command(name = "read")
    static final class Reading implements RelayCommand {
        @Override
        public CompletableFuture<Integer> run(Session session) {
            return session.readFile("-", 100).thenApply(bytes -> 0);
        }
    }

    static void say(byte[] bytes) {
        RelayService.Inlet inlet = COMMANDS.open("ann", new Relayer());
        for (int start = 0; start < bytes.length; start += PIECE) {
            inlet.received(ByteBuffer.wrap(bytes, start, Math.min(PIECE, bytes.length - start)));
        }
        inlet.closed();
    }

    @Override
    public void send(byte[] bytes) {}

    @Override
    public CompletableFuture<Void> drained() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void close() {}
}
