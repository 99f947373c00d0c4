package dev.oarlock.wire.relay;

import java.io.ByteArrayOutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Cuts a stream into frames. It holds only the bytes that really came, whatever length a header announces. */
final class FrameReader {
    interface FrameHandler {
        void frame(byte type, byte[] payload) throws ProtocolException;
    }

    private final ByteBuffer header = ByteBuffer.allocate(Frame.HEADER);
    private ByteArrayOutputStream payload = new ByteArrayOutputStream();

    void read(ByteBuffer bytes, FrameHandler listener) throws ProtocolException {
        while (bytes.hasRemaining()) {
            while (header.hasRemaining() && bytes.hasRemaining()) {
                header.put(bytes.get());
            }
            if (header.hasRemaining()) {
                return;
            }
            int length = header.getInt(1);
            if (length < 0 || length > Frame.LONGEST) {
                throw new ProtocolException("the arguments and environment are over the limit of 8 MiB");
            }
            byte[] piece = new byte[Math.min(bytes.remaining(), length - payload.size())];
            bytes.get(piece);
            payload.writeBytes(piece);
            if (payload.size() == length) {
                byte type = header.get(0);
                byte[] whole = payload.toByteArray();
                header.clear();
                payload = new ByteArrayOutputStream();
                listener.frame(type, whole);
            }
        }
    }
}
