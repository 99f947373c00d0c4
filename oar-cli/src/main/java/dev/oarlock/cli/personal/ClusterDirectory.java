package dev.oarlock.cli.personal;

import dev.oarlock.cli.backend.Installation;
import java.nio.file.Path;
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
        return typed != null ? typed.toAbsolutePath().normalize() : byDefault();
    }

    /** Where commands go when no option says otherwise. */
    static Path byDefault() {
        return Installation.namedDirectory()
                .orElseGet(Installation::usualDirectory)
                .toAbsolutePath()
                .normalize();
    }

    boolean isTyped() {
        return typed != null;
    }
}
