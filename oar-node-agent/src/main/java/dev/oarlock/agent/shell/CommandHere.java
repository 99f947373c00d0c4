package dev.oarlock.agent.shell;

import dev.oarlock.agent.run.Guest;
import dev.oarlock.wire.link.Background;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** A command in a run on one of this agent's nodes. */
final class CommandHere implements RemoteCommand {
    private static final int CHUNK = 1 << 16;

    private final Guest guest;

    CommandHere(Guest guest) {
        this.guest = guest;
    }

    @Override
    public boolean input(byte[] bytes) {
        try {
            if (bytes.length == 0) {
                guest.stdin().close();
                return false;
            }
            guest.stdin().write(bytes);
            guest.stdin().flush();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public int follow(Output output) {
        CompletableFuture<Void> errors =
                CompletableFuture.runAsync(() -> copy(guest.stderr(), true, output), Background::run);
        copy(guest.stdout(), false, output);
        errors.join();
        return guest.status().join();
    }

    private void copy(InputStream from, boolean stderr, Output to) {
        try (from) {
            byte[] chunk = new byte[CHUNK];
            for (int length = from.read(chunk); length > 0; length = from.read(chunk)) {
                to.write(stderr, Arrays.copyOf(chunk, length));
            }
        } catch (IOException e) {
            guest.hangUp();
        }
    }

    @Override
    public void close() {
        guest.hangUp();
    }
}
