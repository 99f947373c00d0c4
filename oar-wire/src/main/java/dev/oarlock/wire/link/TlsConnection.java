package dev.oarlock.wire.link;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import javax.net.ssl.SSLSocket;

/** Frames over TLS, each a 4-byte length and that many bytes. One thread reads; any may write. */
public final class TlsConnection implements AutoCloseable {
    public static final int MAX_FRAME_BYTES = 16 << 20;

    /** A peer that says nothing for this long, not even a heartbeat, is taken to be gone. */
    public static final Duration SILENCE = Duration.ofSeconds(10);

    /** Three heartbeats. */
    private static final Duration SERVER_SILENCE = Duration.ofSeconds(6);

    static final String PROTOCOL = "TLSv1.3";

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;
    private volatile boolean admitted;

    TlsConnection(Socket socket, SSLSocket tls) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        tls.setEnabledProtocols(new String[] {PROTOCOL});
        socket.setSoTimeout((int) SILENCE.toMillis());
        in = new DataInputStream(tls.getInputStream());
        out = new DataOutputStream(new BufferedOutputStream(tls.getOutputStream()));
    }

    public byte[] read() throws IOException {
        return read(MAX_FRAME_BYTES);
    }

    /** Memory grows with the bytes that arrive, not with the length that the peer announces. */
    public byte[] read(int limit) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > limit) {
            throw new ProtocolException(
                    "a message of " + Integer.toUnsignedString(length) + " bytes, where the limit is " + limit);
        }
        byte[] frame = in.readNBytes(length);
        if (frame.length < length) {
            throw new EOFException();
        }
        return frame;
    }

    /** Blocks while the peer does not read. */
    public synchronized void write(byte[] frame) throws IOException {
        buffer(frame);
        flush();
    }

    synchronized void buffer(byte[] frame) throws IOException {
        out.writeInt(frame.length);
        out.write(frame);
    }

    synchronized void flush() throws IOException {
        out.flush();
    }

    /** An agent gives up on its server sooner than the reverse, since a standby may be waiting for it. */
    public void beImpatient() throws IOException {
        socket.setSoTimeout((int) SERVER_SILENCE.toMillis());
    }

    /** For a stream that may rightly be quiet for hours. TCP's own keep-alive still finds a peer that is gone. */
    public void allowSilence() throws IOException {
        socket.setSoTimeout(0);
    }

    /** Says that the caller has proved who it is, which lifts the {@link TlsAcceptor}'s deadline. */
    public void admit() {
        admitted = true;
    }

    boolean admitted() {
        return admitted;
    }

    public InetAddress localAddress() {
        return socket.getLocalAddress();
    }

    public String peer() {
        return socket.getInetAddress().getHostAddress();
    }

    /** Why a connection failed, in words for a log. */
    public static String describe(IOException failure) {
        if (failure instanceof EOFException) {
            return "the other end closed the connection";
        }
        if (failure instanceof SocketTimeoutException) {
            return "the other end is silent";
        }
        if (failure instanceof UnknownHostException) {
            return "no host is named " + failure.getMessage();
        }
        return (failure instanceof ProtocolException ? "it sent " : "") + failure.getMessage();
    }

    /** Closes the socket beneath TLS, since a polite close would wait behind a blocked write. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
