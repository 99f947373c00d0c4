package dev.oarlock.cli.personal;

import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option {@code --dir}. Its defaults are where the relay looks for a cluster. */
final class ClusterDirectory {
    @Option(
            names = "--dir",
            paramLabel = "D",
            description = "Where the cluster keeps its data (default: $OAR_DIR, or else ~/.oarlock).")
    private @Nullable Path typed;

    Path path() {
        String named = System.getenv("OAR_DIR");
        return (typed != null ? typed : named != null && !named.isEmpty() ? Path.of(named) : usual())
                .toAbsolutePath()
                .normalize();
    }

    boolean isTyped() {
        return typed != null;
    }

    static Path usual() {
        return Path.of(Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")), ".oarlock");
    }
}
