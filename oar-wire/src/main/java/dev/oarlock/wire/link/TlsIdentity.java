package dev.oarlock.wire.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/**
 * A private key and its self-signed TLS certificate. Callers check only its pin, which is the certificate's hash, so no
 * name or date in it matters.
 */
public final class TlsIdentity {
    private static final String ALIAS = "oarlock";

    // The file's mode guards the key. Stretching a public password would only slow every start.
    private static final String PASSWORD = "oarlock";
    private static final String KEYTOOL_OPTIONS = "-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -J-XX:-UsePerfData"
            + " -J-Dkeystore.pkcs12.keyPbeIterationCount=1 -J-Dkeystore.pkcs12.certProtectionAlgorithm=NONE"
            + " -J-Dkeystore.pkcs12.macAlgorithm=NONE -genkeypair -keyalg EC -groupname secp256r1 -validity 36500"
            + " -dname CN=Oarlock -storetype PKCS12 -alias " + ALIAS + " -storepass " + PASSWORD;

    private final SSLContext context;
    private final String pin;
    private final byte[] seed;

    private TlsIdentity(KeyStore store) throws GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, PASSWORD.toCharArray());
        context = SSLContext.getInstance(TlsConnection.PROTOCOL);
        context.init(keys.getKeyManagers(), new TrustManager[0], null);
        pin = Secrets.hash(store.getCertificate(ALIAS).getEncoded());
        seed = store.getKey(ALIAS, PASSWORD.toCharArray()).getEncoded();
    }

    /** Reads the key, after making it if the file is absent. */
    public static synchronized TlsIdentity open(Path file) throws IOException {
        if (!Files.exists(file)) {
            generate(file);
        }
        try (InputStream in = Files.newInputStream(file)) {
            try {
                KeyStore store = KeyStore.getInstance("PKCS12");
                store.load(in, PASSWORD.toCharArray());
                return new TlsIdentity(store);
            } catch (GeneralSecurityException | IOException e) {
                throw new IOException(
                        file + " is not a key that Oarlock made. Restore it from a backup, or delete it to get a"
                                + " new one; with a new server key, every agent must join again.",
                        e);
            }
        }
    }

    private static void generate(Path file) throws IOException {
        // keytool makes its file with the umask's mode, so it works in a private folder.
        Path folder = Files.createTempDirectory(file.toAbsolutePath().getParent(), ".key");
        Path draft = folder.resolve("draft");
        try {
            List<String> command = new ArrayList<>();
            command.add(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
            command.addAll(List.of(KEYTOOL_OPTIONS.split(" ", -1)));
            command.addAll(List.of("-keystore", draft.toString()));
            Process keytool =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
            if (keytool.onExit().join().exitValue() != 0) {
                throw new IOException("keytool could not make " + file + ": " + said.strip());
            }
            Secrets.save(file, Files.readAllBytes(draft));
        } finally {
            Files.deleteIfExists(draft);
            Files.delete(folder);
        }
    }

    public String pin() {
        return pin;
    }

    /** A secret for one purpose, which any holder of this key can work out again and so need not store. */
    public String derive(String purpose) {
        return Secrets.text(new HmacUtils(HmacAlgorithms.HMAC_SHA_256, seed).hmac(purpose));
    }

    SSLContext context() {
        return context;
    }
}
