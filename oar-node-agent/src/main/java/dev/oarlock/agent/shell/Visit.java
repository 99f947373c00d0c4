package dev.oarlock.agent.shell;

import dev.oarlock.agent.run.Guest;
import dev.oarlock.wire.link.Codec;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * The first message from one agent to another: run this inside that run. Once it is welcome, the caller's frames are
 * the command's input, an empty one being its end. The frames that come back each start with one of the letters here.
 */
record Visit(UUID run, String node, String ticket, Guest.Request request) {
    static final Codec<Visit> CODEC = new Codec<>(Visit.class);

    static final byte STDOUT = 'o';
    static final byte STDERR = 'e';
    /** The status, in one byte. */
    static final byte EXIT = 'x';

    static final int LONGEST_FRAME = 1 << 17;

    static byte[] frame(byte letter, byte... payload) {
        return ByteBuffer.allocate(1 + payload.length).put(letter).put(payload).array();
    }
}
