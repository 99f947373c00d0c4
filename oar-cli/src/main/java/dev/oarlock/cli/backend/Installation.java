package dev.oarlock.cli.backend;

import dev.oarlock.core.text.Absence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Optional;

/** Where Oarlock's own files and the caller's cluster are, as the launcher and the environment say. */
public final class Installation {
    private Installation() {}

    /** The caller's personal cluster, if they have ever started one. */
    public static Optional<Path> personalDirectory() {
        return Optional.of(usualDirectory()).filter(Installation::isPersonal);
    }

    public static boolean isPersonal(Path directory) {
        return Files.exists(directory.resolve("up.lock"));
    }

    /** Whether this C program is installed. */
    public static boolean has(String program) {
        return Files.exists(Path.of(System.getProperty("oarlock.libexec", ""), program));
    }

    /** One of Oarlock's commands, with its arguments. */
    public static ProcessBuilder command(String... words) {
        ProcessBuilder command = new ProcessBuilder(words);
        command.command().set(0, bin().resolve(words[0]).toString());
        return command;
    }

    /** The same, sent to the cluster in a directory. */
    public static ProcessBuilder commandFor(Path directory, String... words) {
        ProcessBuilder command = command(words);
        command.environment().put("OAR_DIR", directory.toString());
        return command;
    }

    public static Path home() {
        return Path.of(Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")));
    }

    /** Where a personal cluster is, unless another place is named. */
    public static Path usualDirectory() {
        return home().resolve(".oarlock");
    }

    /** The one that $OAR_DIR names. */
    public static Optional<Path> namedDirectory() {
        return Optional.ofNullable(Absence.unlessEmpty(System.getenv("OAR_DIR")))
                .map(Path::of);
    }

    /** Whatever the umask, other users must reach the socket in it. What is secret has a mode of its own. */
    public static void createDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.setPosixFilePermissions(
                    Files.createDirectories(directory), PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    public static Path example(String name) {
        return bin().resolveSibling("etc").resolve(name);
    }

    public static Path bin() {
        return Path.of(Objects.requireNonNull(System.getProperty("oarlock.bin"), "start this through bin/oar"));
    }
}
