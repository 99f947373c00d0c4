package dev.oarlock.server.store;

import dev.oarlock.wire.link.Secrets;
import dev.oarlock.wire.link.TlsIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;

/** The database keeps the server's TLS key, so that agents trust a standby, or a server restored from a backup. */
public final class ServerKey {
    private ServerKey() {}

    /** Puts the cluster's key in the file. The first server of a cluster makes it. */
    public static void fetch(Database database, Path file) throws IOException {
        Optional<String> stored = database.jdbi()
                .withHandle(handle -> handle.select("SELECT pkcs12_base64 FROM server_key")
                        .mapTo(String.class)
                        .findOne());
        if (stored.isPresent()) {
            Secrets.save(file, Base64.getDecoder().decode(stored.get()));
            return;
        }
        TlsIdentity.open(file);
        String made = Base64.getEncoder().encodeToString(Files.readAllBytes(file));
        database.writeDurably(handle -> handle.execute("INSERT INTO server_key VALUES (1, ?)", made));
    }
}
