package dev.oarlock.wire.relay;

import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;

/**
 * A picocli command that runs in a resident process. An object serves one session at a time, and is then used again,
 * so its only changing fields are its options.
 */
public interface RelayCommand {
    /**
     * Must not wait for the relay or for a job: it returns a future of the exit status. A {@link Refusal} or a
     * {@link Failure}, thrown or in the future, is shown as a message.
     */
    CompletableFuture<Integer> run(Session session);

    default String name() {
        return getClass().getAnnotation(CommandLine.Command.class).name();
    }

    /** Subcommands that picocli could not make by itself. */
    default List<Object> subcommands() {
        return List.of();
    }

    /** Advice on an option that this command lacks, and that people bring from another program. */
    default Optional<String> insteadOf(String option) {
        return Optional.empty();
    }

    /** What {@code --version} prints. */
    default String version() {
        return Version.LINE;
    }

    /** For arguments that cannot be parsed. */
    default int usageStatus() {
        return 1;
    }

    default int statusOf(Refusal refusal) {
        return 1;
    }

    static CompletableFuture<Integer> exit(int status) {
        return CompletableFuture.completedFuture(status);
    }
}
