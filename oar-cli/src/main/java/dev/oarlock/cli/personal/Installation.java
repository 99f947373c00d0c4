package dev.oarlock.cli.personal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** Where the launcher, bin/oar, says that Oarlock's own files are. */
public final class Installation {
    private Installation() {}

    /** The caller's personal cluster, if they have ever started one. */
    public static Optional<Path> personalDirectory() {
        return Optional.of(ClusterDirectory.usual()).filter(Installation::isPersonal);
    }

    public static boolean isPersonal(Path directory) {
        return Files.exists(directory.resolve("up.lock"));
    }

    /** Whether this C program is installed. */
    public static boolean has(String program) {
        return Files.exists(Path.of(System.getProperty("oarlock.libexec", ""), program));
    }

    public static Path command(String name) {
        return bin().resolve(name);
    }

    static Path example(String name) {
        return bin().resolveSibling("etc").resolve(name);
    }

    public static Path bin() {
        return Path.of(Objects.requireNonNull(System.getProperty("oarlock.bin"), "start this through bin/oar"));
    }
}
