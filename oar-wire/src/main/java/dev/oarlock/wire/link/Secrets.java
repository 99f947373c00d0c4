package dev.oarlock.wire.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import org.apache.commons.codec.digest.DigestUtils;

/** Making, comparing and keeping secrets. They are random and long, so a plain hash is enough to store them. */
public final class Secrets {
    private Secrets() {}

    public static String random() {
        byte[] bytes = new byte[24];
        new SecureRandom().nextBytes(bytes);
        return text(bytes);
    }

    public static String hash(String secret) {
        return hash(secret.getBytes(UTF_8));
    }

    static String hash(byte[] bytes) {
        return text(DigestUtils.sha256(bytes));
    }

    /** Compares in constant time. */
    public static boolean equal(String one, String other) {
        return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
    }

    /** Replaces the file, whole and durably, with one that only its owner can read. */
    public static void save(Path file, byte[] content) throws IOException {
        Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", "");
        try {
            Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel folder = FileChannel.open(draft.getParent())) {
                folder.force(true);
            }
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    static String text(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
