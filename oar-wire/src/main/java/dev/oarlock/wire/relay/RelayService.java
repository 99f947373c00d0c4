package dev.oarlock.wire.relay;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * The server's side of the protocol of the relay, the C client behind each command. It works over any byte stream: a
 * local socket, or one that an agent forwards. No method may block.
 */
public interface RelayService {
    /** Takes a new stream. Whoever calls this vouches for the user. */
    Inlet open(String user, Outlet outlet);

    /** The bytes from the relay, given by one thread at a time. */
    interface Inlet {
        /** The buffer is reused after this returns. */
        void received(ByteBuffer bytes);

        void closed();
    }

    /** The bytes to the relay. Any thread may call it. */
    interface Outlet {
        void send(byte[] bytes);

        /** Completes when all that was sent has left. It never does if the stream closes first. */
        CompletableFuture<Void> drained();

        /** Closes the stream once all that was sent has left. */
        void close();
    }
}
