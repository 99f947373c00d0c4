package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the command's name from a relay's first bytes, and gives the stream to one of two services. An agent uses it to
 * run some commands itself and forward the rest.
 */
public final class CommandRouter implements RelayService {
    /** Enough for the first frame's header, the version and the name. */
    private static final int LONGEST_START = 64;

    private final Set<String> names;
    private final RelayService named;
    private final RelayService others;

    public CommandRouter(Set<String> names, RelayService named, RelayService others) {
        this.names = Set.copyOf(names);
        this.named = named;
        this.others = others;
    }

    /** What tells a relay to try again for a while, and then to give up with these words. */
    public static byte[] busy(String why) {
        return Frame.of(Frame.BUSY, why);
    }

    /** What ends a relay with this message, and the status 1. */
    public static byte[] refusal(String message) {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        frames.writeBytes(Frame.of(Frame.STDERR, "oar: " + Printable.line(message) + "\n"));
        frames.writeBytes(Frame.of(Frame.EXIT, "1"));
        return frames.toByteArray();
    }

    @Override
    public Inlet open(String user, Outlet outlet) {
        return new Inlet() {
            private final ByteBuffer start = ByteBuffer.allocate(LONGEST_START);
            private @Nullable Inlet chosen;

            @Override
            public void received(ByteBuffer bytes) {
                while (chosen == null && bytes.hasRemaining()) {
                    RelayService service = choose(start.put(bytes.get()));
                    if (service != null) {
                        chosen = service.open(user, outlet);
                        // In one piece with the rest, which spares a forwarder a message.
                        bytes = ByteBuffer.allocate(start.position() + bytes.remaining())
                                .put(start.flip())
                                .put(bytes)
                                .flip();
                    }
                }
                if (chosen != null) {
                    chosen.received(bytes);
                }
            }

            @Override
            public void closed() {
                if (chosen != null) {
                    chosen.closed();
                }
            }
        };
    }

    /** Null while the name is not whole. */
    private @Nullable RelayService choose(ByteBuffer start) {
        ByteBuffer payload = start.duplicate().flip().position(Math.min(Frame.HEADER, start.position()));
        String[] fields = UTF_8.decode(payload).toString().split("\0", -1);
        if (fields.length > 2) {
            return names.contains(fields[1]) ? named : others;
        }
        return start.hasRemaining() ? null : others;
    }
}
