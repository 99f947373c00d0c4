package dev.oarlock.wire.link;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** Opens connections to the holder of one pinned certificate. Kept for reuse, it resumes TLS sessions. */
public final class TlsDialer {
    private static final int CONNECT_MILLIS = 4_000;

    private final SSLContext context;

    public TlsDialer(String pin) {
        try {
            context = SSLContext.getInstance(TlsConnection.PROTOCOL);
            context.init(null, new TrustManager[] {new Pinned(pin)}, null);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Nothing is sent to a peer with another certificate. */
    public TlsConnection dial(Address address) throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(address.resolve(), CONNECT_MILLIS);
            SSLSocket tls =
                    (SSLSocket) context.getSocketFactory().createSocket(socket, address.host(), address.port(), true);
            TlsConnection connection = new TlsConnection(socket, tls);
            tls.startHandshake();
            return connection;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private record Pinned(String pin) implements X509TrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            if (!Secrets.hash(chain[0].getEncoded()).equals(pin)) {
                throw new CertificateException("its certificate is not the expected one: it belongs to another"
                        + " cluster, or its key was replaced and this host must join again");
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            throw new CertificateException("clients are known by their secrets");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
