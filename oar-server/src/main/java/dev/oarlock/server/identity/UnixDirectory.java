package dev.oarlock.server.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.wire.link.Background;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Asks the host's name service about users and groups. Each question is a process of its own, so one that hangs can be ended. */
public final class UnixDirectory {
    private static final long PATIENCE_SECONDS = 10;

    private UnixDirectory() {}

    /** Empty if the user is unknown, or there is no answer. */
    public static CompletableFuture<Optional<List<String>>> groupsOf(String user) {
        return ask("id", "-Gnz", "--", user)
                .thenApply(answer -> answer.map(names -> Stream.of(names.split("\0"))
                        .filter(name -> !name.contains(","))
                        .sorted()
                        .distinct()
                        .toList()));
    }

    /** The database is {@code passwd} or {@code group}. */
    public static CompletableFuture<Boolean> has(String database, String name) {
        return ask("getent", database, "--", name).thenApply(Optional::isPresent);
    }

    /** Those that the service is willing to list. */
    public static CompletableFuture<List<String>> names(String database) {
        return ask("getent", database)
                .thenApply(answer -> answer.orElse("")
                        .lines()
                        .map(line -> line.split(":", 2)[0])
                        .toList());
    }

    /** Empty unless the program succeeds. */
    private static CompletableFuture<Optional<String>> ask(String... words) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        Process process = new ProcessBuilder(Stream.concat(
                                                Stream.of("timeout", "-s", "KILL", Long.toString(PATIENCE_SECONDS)),
                                                Stream.of(words))
                                        .toList())
                                .redirectError(ProcessBuilder.Redirect.DISCARD)
                                .start();
                        process.getOutputStream().close();
                        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
                        return process.onExit().join().exitValue() == 0 ? Optional.of(output) : Optional.empty();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                Background::run);
    }
}
