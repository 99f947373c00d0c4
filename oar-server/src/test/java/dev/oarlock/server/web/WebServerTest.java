package dev.oarlock.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.server.rig.Needs;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.JobRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebServerTest {
    @TempDir
    Path folder;

    private static WebServer start(Rig rig) throws IOException {
        return new WebServer(rig.service());
    }

    private static int status(HttpClient client, String url) {
        return client.sendAsync(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.discarding())
                .join()
                .statusCode();
    }

    @Test
    void aPersonalClusterKeepsItsPortOnLoopbackAndIsUnhealthyWithoutItsScheduler() throws IOException {
        try (Rig rig = new Rig(folder, "", List.of())) {
            String url;
            try (WebServer first = start(rig)) {
                url = first.url();
            }
            try (WebServer second = start(rig);
                    WebServer third = start(rig)) {
                assertThat(second.url())
                        .isEqualTo(url)
                        .startsWith("http://127.0.0.1:")
                        .isNotEqualTo(third.url());
                assertThat(status(Site.CLIENT, url + "/health")).isEqualTo(200);
                rig.controller().close();
                assertThat(status(Site.CLIENT, url + "/health")).isEqualTo(503);
            }
        }
    }

    @Test
    void aClientCertificateIdentifiesTheDelegate() throws IOException {
        Needs.present(shell("command -v curl; command -v openssl").lines().count() == 2, "curl and OpenSSL");
        shell("""
for name in web cigri other; do openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cigri -keyout $name.key -out $name.pem; done
openssl pkcs12 -export -in web.pem -inkey web.key -out web.p12 -passout pass:secret
""");
        try (Rig rig = new Rig(
                        folder,
                        "web_keystore = web.p12\nweb_keystore_password = secret\nweb_delegate_certificate = cigri.pem",
                        ClusterFile.uniform(1, 1, 0));
                WebServer web = start(rig)) {
            String submit =
                    "curl -sk --noproxy '*' -o /dev/null -w '%{http_code}' -H 'Content-Type: application/json' -d '{\"command\": \"sleep 60\"}' "
                            + web.url() + "/oarapi/jobs -H X_REMOTE_IDENT:";

            assertThat(shell(submit + "bob --cert cigri.pem --key cigri.key")).isEqualTo("201");
            assertThat(shell(submit + "root --cert cigri.pem --key cigri.key")).isEqualTo("403");
            assertThat(shell(submit + "bob --cert other.pem --key other.key")).isEqualTo("000");
            assertThat(shell(submit + "bob")).isEqualTo("401");
            assertThat(rig.state().jobs().all()).extracting(JobRecord::user).containsExactly("bob");
        }
    }

    private String shell(String script) throws IOException {
        Process shell = new ProcessBuilder("sh", "-c", script)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        return new String(shell.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void itSpeaksTlsWithTheSitesKeyAndNamesWhatItCannotUse()
            throws IOException, InterruptedException, GeneralSecurityException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket taken = new ServerSocket(0, 1, loopback);
                Rig rig = new Rig(
                        folder,
                        "web_keystore = web.p12\nweb_keystore_password = secret\nweb_address = 127.0.0.1:"
                                + taken.getLocalPort(),
                        List.of())) {
            assertThatThrownBy(() -> start(rig)).hasMessageContaining("cannot use web_keystore");
            String keytool = System.getProperty("java.home") + "/bin/keytool";
            List<String> command = new ArrayList<>(List.of(keytool));
            command.addAll(List.of(
                    "-genkeypair -keyalg EC -dname CN=web -ext san=ip:127.0.0.1 -keystore web.p12 -storepass secret"
                            .split(" ", -1)));
            assertThat(new ProcessBuilder(command)
                            .directory(folder.toFile())
                            .start()
                            .waitFor())
                    .isZero();
            assertThatThrownBy(() -> start(rig)).hasMessageContaining("choose another web_address");
            taken.close();

            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(KeyStore.getInstance(folder.resolve("web.p12").toFile(), "secret".toCharArray()));
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, trust.getTrustManagers(), null);
            try (WebServer web = start(rig)) {
                assertThat(web.url()).startsWith("https:");
                assertThat(status(HttpClient.newBuilder().sslContext(tls).build(), web.url() + "/"))
                        .isEqualTo(200);
            }
        }
    }
}
