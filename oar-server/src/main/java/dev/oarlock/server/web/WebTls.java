package dev.oarlock.server.web;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** HTTPS with the site's key. Clients are asked for a certificate only if the site has named its delegate's. */
final class WebTls extends HttpsConfigurator {
    private final boolean hasDelegate;

    private WebTls(SSLContext context, boolean hasDelegate) {
        super(context);
        this.hasDelegate = hasDelegate;
    }

    static WebTls of(Settings settings) {
        Path file = settings.directory().resolve(settings.web().keystore());
        char[] password = settings.web().keystorePassword().toCharArray();
        String delegate = settings.web().delegateCertificate();
        try {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(KeyStore.getInstance(file.toFile(), password), password);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    keys.getKeyManagers(),
                    delegate.isEmpty()
                            ? null
                            : new TrustManager[] {
                                new OnlyCertificate(read(settings.directory().resolve(delegate)))
                            },
                    null);
            return new WebTls(context, !delegate.isEmpty());
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw Refusal.malformed("cannot use web_keystore " + file + ": " + e.getMessage()
                    + "; give a PKCS#12 file, and its web_keystore_password");
        }
    }

    private static X509Certificate read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
        } catch (CertificateException | IOException e) {
            throw Refusal.malformed("cannot use web_delegate_certificate " + file + ": " + e.getMessage()
                    + "; give a certificate in PEM");
        }
    }

    @Override
    public void configure(HttpsParameters connection) {
        SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
        parameters.setWantClientAuth(hasDelegate);
        connection.setSSLParameters(parameters);
    }

    /** Trusts that one certificate, and not those that it or its issuer have signed. */
    private record OnlyCertificate(X509Certificate trusted) implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            if (!chain[0].equals(trusted)) {
                throw new CertificateException("it is not the delegate's certificate");
            }
            trusted.checkValidity();
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            throw new CertificateException("no server is dialled from here");
        }

        /** A browser offers its user's certificates only if they are from an issuer named here. */
        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[] {trusted};
        }
    }
}
