package dev.oarlock.cli.doctor;

import dev.oarlock.cli.backend.Installation;
import dev.oarlock.cli.backend.ServerOptions;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.server.agents.AgentPort;
import dev.oarlock.server.backup.Backups;
import dev.oarlock.server.config.BackupSettings;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.config.WebSettings;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.DatabaseDoctor;
import dev.oarlock.server.store.embedded.DamagedDatabase;
import dev.oarlock.server.store.embedded.GuardedFile;
import dev.oarlock.wire.doctor.Findings;
import dev.oarlock.wire.link.TlsIdentity;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileStore;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What {@code oar doctor} checks on a host that has a server, or the settings for one. */
record ServerDoctor(ServerOptions options, Findings findings) {
    /** Room for the largest array, and for a backup. */
    private static final long DISK_BYTES = 1L << 30;

    private static final Duration CERTIFICATE_NOTICE = Duration.ofDays(30);

    void examine() throws IOException {
        Path directory = options.directory();
        boolean personal = Installation.isPersonal(directory);
        Path file = options.file(personal);
        Path key = directory.resolve(AgentPort.KEY_FILE);
        SettingsText text = options.text(personal);
        Settings settings = Settings.read(directory, personal, text);
        if (Files.exists(file)) {
            settingsFile(file, text);
        }
        findings.check("oar.conf", () -> administrators(settings.administrators()));
        folders(settings, text);
        if (!settings.database().isEmpty()) {
            findings.check("database", () -> {
                try (Database database = Database.connect(directory, settings.database())) {
                    DatabaseDoctor.examine(database, findings);
                }
            });
        }
        if (Files.exists(key)) {
            findings.check(
                    "certificate",
                    () -> findings.ok(
                            "certificate", "agents pin " + TlsIdentity.open(key).pin()));
            findings.check("files", () -> files(settings, key));
            findings.check("backups", () -> backups(settings.backups(), directory.resolve("server.lock")));
        }
        if (!settings.web().keystore().isEmpty()) {
            findings.check(
                    "web_keystore", () -> https(directory.resolve(settings.web().keystore()), settings.web()));
        }
    }

    private void settingsFile(Path file, SettingsText text) throws IOException {
        findings.ok("oar.conf", text.keys().size() + " settings in " + file);
        boolean secret = text.keys().stream().anyMatch(key -> key.endsWith("_password"))
                || text.text("database").orElse("").contains("password=");
        if (secret && Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ)) {
            findings.fail("oar.conf", "it holds a password, and every user can read it", "Run: chmod o-r " + file);
        }
    }

    private void administrators(List<String> names) throws IOException {
        for (String name : names) {
            try {
                FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName(name);
            } catch (UserPrincipalNotFoundException e) {
                findings.warn(
                        "oar.conf",
                        "the administrator " + name + " has no account on this host",
                        "Correct the setting administrators.");
            }
        }
    }

    /** The server starts in spite of these mistakes, which would show only when a plugin or a backup is missed. */
    private void folders(Settings settings, SettingsText text) {
        if (text.text("plugins").isPresent() && Files.notExists(settings.plugins())) {
            findings.warn(
                    "oar.conf",
                    "there is no folder " + settings.plugins() + ", so no plugin is loaded",
                    "Correct the setting plugins.");
        }
        Stream.iterate(settings.backups().folder(), Objects::nonNull, Path::getParent)
                .filter(Files::isRegularFile)
                .forEach(file -> findings.fail(
                        "oar.conf",
                        "no backup can be written, since " + file + " is a file",
                        "Name a folder in the setting backup_folder."));
    }

    private void files(Settings settings, Path key) throws IOException {
        Path directory = settings.directory();
        Path embedded = Database.embeddedFile(directory);
        if (settings.database().isEmpty() && isSound(embedded) && Files.exists(embedded)) {
            findings.ok("database", "embedded H2, " + (Files.size(embedded) >> 20) + " MB, as it was written");
            if (!Files.getOwner(embedded).equals(Files.getOwner(key))) {
                findings.fail(
                        "database",
                        "its file is not the server's own",
                        "Run: chown " + Files.getOwner(key).getName() + " " + embedded);
            }
        }
        FileStore disk = Files.getFileStore(directory);
        if (disk.getUsableSpace() < DISK_BYTES) {
            findings.warn(
                    "disk",
                    "only " + (disk.getUsableSpace() >> 20) + " MB are free in " + directory,
                    "Keep 1 GB free. A server that cannot write takes no jobs.");
        }
        if (disk.type().startsWith("nfs")) {
            findings.warn(
                    "disk",
                    directory + " is on NFS, where locks and syncs are weaker and slower",
                    "Move it to a local disk, and name that with --dir.");
        }
    }

    private boolean isSound(Path embedded) throws IOException {
        try {
            GuardedFile.check(embedded);
            return true;
        } catch (DamagedDatabase damage) {
            findings.fail("database", damage.how(), DamagedDatabase.FIX + ".");
            return false;
        }
    }

    private void backups(BackupSettings settings, Path sinceFirstStart) throws IOException {
        if (Files.isDirectory(settings.folder()) && !Files.isReadable(settings.folder())) {
            throw new AccessDeniedException(settings.folder().toString());
        }
        Optional<Instant> last = Backups.lastTaken(settings.folder());
        Instant since = last.orElse(Files.getLastModifiedTime(sinceFirstStart).toInstant());
        if (settings.every().isZero()) {
            findings.warn(
                    "backups", "they are switched off", "Set backup_every_hours, or run \"oar backup\" yourself.");
        } else if (since.plus(settings.every().multipliedBy(2)).isBefore(Instant.now())) {
            findings.warn(
                    "backups",
                    "none since " + since + " in " + settings.folder(),
                    "Run \"oar backup\", which says what is wrong.");
        } else {
            findings.ok("backups", last.map(time -> "the last is of " + time).orElse("none is due yet"));
        }
    }

    private void https(Path file, WebSettings web) throws IOException {
        try {
            KeyStore store =
                    KeyStore.getInstance(file.toFile(), web.keystorePassword().toCharArray());
            for (String alias : Collections.list(store.aliases())) {
                if (store.isKeyEntry(alias) && store.getCertificate(alias) instanceof X509Certificate certificate) {
                    Instant end = certificate.getNotAfter().toInstant();
                    if (end.isBefore(Instant.now().plus(CERTIFICATE_NOTICE))) {
                        findings.warn(
                                "web_keystore",
                                "its certificate is valid only until " + end,
                                "Renew it, and restart the server.");
                    } else {
                        findings.ok("web_keystore", "its certificate is valid until " + end);
                    }
                }
            }
        } catch (GeneralSecurityException | IllegalArgumentException | IOException e) {
            findings.fail(
                    "web_keystore",
                    "cannot open " + file + ": " + e.getMessage(),
                    "Name a PKCS#12 file, and give web_keystore_password.");
        }
    }
}
