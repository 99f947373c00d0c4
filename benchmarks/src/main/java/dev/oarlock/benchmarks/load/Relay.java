package dev.oarlock.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.wire.relay.RelaySocket;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Says to the server what the relay would, without a process for each command, of which a host forks too few. */
final class Relay {
    private Relay() {}

    /** Sends a command, and leaves its answer unread. */
    static SocketChannel open(Path directory, List<String> words) throws IOException {
        List<String> fields = new ArrayList<>(List.of(
                "1",
                words.get(0),
                Long.toHexString(Instant.now().getEpochSecond()) + UUID.randomUUID(),
                "0",
                "",
                "0",
                "/",
                "UTC",
                "0",
                Integer.toString(words.size() - 1)));
        fields.addAll(words.subList(1, words.size()));
        byte[] hello = (String.join("\0", fields) + "\0").getBytes(UTF_8);
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(directory.resolve(RelaySocket.SERVER)));
        try {
            channel.write(ByteBuffer.allocate(5 + hello.length)
                    .put((byte) 'H')
                    .putInt(hello.length)
                    .put(hello)
                    .flip());
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Returns what it printed. It must succeed. */
    static String run(Path directory, List<String> words) {
        try (SocketChannel channel = open(directory, words)) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel), 512));
            StringBuilder printed = new StringBuilder();
            StringBuilder errors = new StringBuilder();
            while (true) {
                byte type = in.readByte();
                String payload = new String(in.readNBytes(in.readInt()), UTF_8);
                if (type == 'x' && payload.equals("0")) {
                    return printed.toString();
                } else if (type == 'r') {
                    // Every script that it asks for is empty.
                    channel.write(ByteBuffer.wrap(new byte[] {'F', 0, 0, 0, 0}));
                } else if (type == 'x' || type == 'b') {
                    throw new IllegalStateException(words + " failed: " + errors + payload);
                }
                (type == 'o' ? printed : errors).append(payload);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
